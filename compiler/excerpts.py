"""Tell a change of a long list by excerpts: the parts of the old and the new that differ.

An excerpt is `{"at": PLACE, "members": [...]}`. No field can hold a mapping, so none is mistaken
for a value.
"""

from itertools import compress, count
from operator import is_not
from typing import TypedDict, TypeGuard

from canonlog.compiler.values import Value


class Excerpt(TypedDict):
    """Some members of a list, and how many come before them."""

    at: int
    members: list[Value]


def is_excerpt(value: Value) -> TypeGuard[Excerpt]:
    """Whether what stands in a change is an excerpt, and not a field's whole value."""
    return type(value) is dict


def excerpts_of(old: list[Value], new: list[Value]) -> tuple[Excerpt, Excerpt]:
    """Give two lists without the start and the end that they share."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return (
        {"at": start, "members": old[start : len(old) - end]},
        {"at": start, "members": new[start : len(new) - end]},
    )


def spliced(whole: list[Value], out: Excerpt, put: Excerpt) -> list[Value]:
    """Give a list with one excerpt in the place of another."""
    result = list(whole)
    result[out["at"] : out["at"] + len(out["members"])] = put["members"]
    return result


def _shared_start(a: list[Value], b: list[Value]) -> int:
    """Lists that follow from each other share their very objects, which are quick to pass over."""
    for place in compress(count(), map(is_not, a, b)):
        if type(a[place]) is not type(b[place]) or a[place] != b[place]:
            return place
    return min(len(a), len(b))
