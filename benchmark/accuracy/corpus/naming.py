"""A cast of any size from short lists of words. It depends on no seed, so that a field is the same
field in every run."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from canonlog.compiler import slug_of


def pairs(first: Sequence[str], second: Sequence[str], count: int) -> Iterator[tuple[str, str]]:
    """No word is used twice until the lists run out, and no pair ever."""
    for n in range(count):
        yield first[n % len(first)], second[(n + n // len(first)) % len(second)]


def people(names: dict[str, Any], count: int) -> Iterator[dict[str, Any]]:
    for given, family in pairs(list(names["given"]), names["family"], count):
        yield {"name": f"{given} {family}", "pronouns": names["given"][given]}


def of_type(type_name: str, entities: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {f"{type_name}:{slug_of(e['name'].removeprefix('the '))}": e for e in entities}
