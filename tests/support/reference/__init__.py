"""A naive model of the compiler, written from the docs, that shares no code with canonlog.

It has no index, tally or watch. After each step it derives every field afresh, and it checks every
rule on every entity. It takes typed domains, full IDs, no dice, and rules that hold whenever
nothing changes.
"""

from tests.support.reference.model import Model
from tests.support.reference.values import Malformed, Unspecified, listed

__all__ = ["Malformed", "Model", "Unspecified", "listed"]
