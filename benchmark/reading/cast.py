"""Measure whether each named person of a novel's opening becomes exactly one entity.

The labels are LitBank's. A person counts who has a proper name and three mentions or more. They are
right if their names lead to one of the world's people, to whom no other labelled person's names do.

- A name leads to each entity that has it as a name or an alias. Case and punctuation do not count,
  nor the lower-case words before it, as in "the late John Jacob Astor".
- If none of a person's names does, a name may be part of an entity's or have one as a part, as with
  "Reverend Edward Casaubon" and "Edward Casaubon", unless that entity is already somebody else.
- A name that the labels give to several people tells none of them apart, so each is judged by their
  other names. Those who have no other need an entity each, among those that the name leads to.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from canonlog.benchmark.reading.steps import (
    Result,
    new_world,
    read_into,
    reading_cost,
    result_of,
    run_step,
)
from canonlog.compiler import names_of, type_of
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model, run_all
from canonlog.engine.text import read_lines, without_article, words

_LEAST_MENTIONS = 3


class CastMember(BaseModel):
    """Someone or somewhere, as labelled."""

    kind: str
    names: list[str]
    mentions: int


class Opening(BaseModel):
    """The start of a novel, and its labels. `book` names the folder for its work."""

    book: str = Field(pattern=r"^\w[\w.-]*$")
    text: str
    cast: list[CastMember]


def openings_in(file: Path) -> list[Opening]:
    """Read a file that has one on each line."""
    try:
        return [Opening.model_validate_json(line) for line in read_lines(file) if line.strip()]
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"])
        raise InputError(f"{file} is not a file of casts: {where}{first['msg']}") from None


def run(
    openings: Sequence[Opening], folder: Path, connect: Callable[[], Model], workers: int
) -> Result:
    """Read the openings that are not yet read, side by side, and grade them all."""
    unread = [each for each in openings if not result_of(folder / each.book)]
    steps = [
        partial(run_step, folder / each.book, connect(), partial(_read, each, folder / each.book))
        for each in unread
    ]
    run_all(steps, workers)
    results = [result_of(folder / each.book) or {} for each in openings]
    graded = [
        {"book": opening.book} | person
        for opening, result in zip(openings, results, strict=True)
        for person in grade(opening.cast, result["people"])
    ]
    failures = [each for each in graded if each["fault"]]
    right = len(graded) - len(failures)
    return {
        "models": sorted({each["model"] for each in results}),
        "openings": len(openings),
        "people": len(graded),
        "right": right,
        "share": round(right / len(graded), 3) if graded else None,
        "reading": reading_cost(results),
        "failures": failures,
    }


def _read(opening: Opening, folder: Path, model: Model) -> Result:
    (file := folder / "opening.txt").write_text(opening.text, "utf-8")
    with new_world(folder, model) as world:
        result = read_into(world, file)
        people = {i: names_of(e) for i, e in world.state().items() if type_of(i) == "char"}
    return result | {"people": people}


def grade(cast: Sequence[CastMember], people: dict[str, list[str]]) -> Iterator[Result]:
    """Yield each person who counts, with the entities that they lead to, and any `fault`."""
    members = [each for each in cast if each.kind == "person" and each.names]
    labelled = [set(map(_plain, each.names)) for each in members]
    bearers = Counter(chain.from_iterable(labelled))
    own = [{name for name in names if bearers[name] == 1} for names in labelled]
    entities = {i: set(map(_plain, names)) for i, names in people.items()}
    exact = [{i for i, known in entities.items() if known & names} for names in own]
    free = {i: known for i, known in entities.items() if not any(i in each for each in exact)}
    for number, (member, names) in enumerate(zip(members, labelled, strict=True)):
        if member.mentions < _LEAST_MENTIONS:
            continue
        found = exact[number] or _nearest(own[number] or names, free)
        namesakes = [n for n, each in enumerate(labelled) if each & names and not own[n]]
        wanted = 1 if own[number] else len(namesakes)
        others = (exact[n] or _nearest(own[n], free) for n in range(len(members)) if n != number)
        if not found:
            fault = "missing"
        elif len(found) > wanted:
            fault = "split"
        else:
            fault = "shared" if len(found) < wanted or any(found & each for each in others) else ""
        yield {
            "names": member.names,
            "fault": fault,
            "entities": {i: people[i] for i in sorted(found)},
        }


def _nearest(names: set[str], entities: dict[str, set[str]]) -> set[str]:
    return {i for i, known in entities.items() if known & names} or {
        i for i, known in entities.items() if any(a in b or b in a for a in known for b in names)
    }


def _plain(name: str) -> str:
    """Its words between spaces, so that one name is in another only as whole words."""
    proper = " ".join(dropwhile(str.islower, without_article(name).split()))
    return f" {' '.join(words(proper or name))} "
