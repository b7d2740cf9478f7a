"""Have a real model write a prepared plan: `python -m canonlog.benchmark.book.full_size WORLD`.

It shows the machinery at full size, and says nothing of quality. Run it again to resume.
"""

import argparse
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from canonlog import World, new_book
from canonlog.engine.book import Brief, NodeProgress, word_budgets

_PREMISE = "Twenty people of a river town prepare for a flood, and lend each other what they have."

_PEOPLE = {
    "Ada": "miller", "Bram": "ferryman", "Cora": "doctor", "Dario": "smith", "Edith": "mayor",
    "Felix": "baker", "Greta": "teacher", "Hugo": "carter", "Ines": "weaver", "Jonas": "fisher",
    "Katya": "innkeeper", "Lev": "mason", "Mina": "clerk", "Nils": "shepherd", "Olga": "midwife",
    "Pavel": "cooper", "Rosa": "surveyor", "Silas": "priest", "Tilda": "potter", "Viktor": "guard",
}  # fmt: skip
_PLACES = ("mill", "bridge", "chapel", "market", "dyke", "granary", "quay", "orchard")
_THINGS = ("lantern", "map", "ledger", "rope", "spade", "compass", "whistle", "satchel")
_DOINGS = (
    "argue about how high the water will rise",
    "fill sandbags and remember the last flood",
    "share a meal and talk about leaving the town",
    "mend a leaking boat in the rain",
    "search for a lost dog as night falls",
    "count the stores of grain and find too little",
    "make up an old quarrel",
)
_BEATS_TO_A_HANDOVER = 3

_SMALLEST_MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def prepared_plan(words: int) -> dict[str, Any]:
    """Make a plan by code: two people meet in each beat, and in every third trade a thing."""
    holders = dict(zip(_THINGS, _PEOPLE, strict=False))
    people = {_id(n): {"name": n, "definition": f"The {job}."} for n, job in _PEOPLE.items()}
    places = {f"loc:{place}": {"name": f"the {place}"} for place in _PLACES}
    things = {f"obj:{t}": {"name": f"the {t}", "holder": _id(h)} for t, h in holders.items()}
    meetings, days, arcs = _meetings(holders), count(1), []
    for number, arc in enumerate(word_budgets(Brief(premise=_PREMISE, words=words)), start=1):
        chapters = [
            {
                "title": f"Day {next(days)}",
                "beats": [next(meetings) | {"words": n} for n in budgets],
            }
            for budgets in arc
        ]
        arcs.append({"title": f"Week {number}", "chapters": chapters})
    metadata = {"title": "High Water", "language": "en", "style": {"register": "plain"}}
    return {"metadata": metadata, "global_entities": people | places | things, "macro_arc": arcs}


def _meetings(holders: dict[str, str]) -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    for number in count(1):
        thing, place = chance.choice(_THINGS), chance.choice(_PLACES)
        first, second = chance.sample(list(_PEOPLE), 2)
        is_handover = number % _BEATS_TO_A_HANDOVER == 0
        if is_handover and first != holders[thing]:
            first, second = holders[thing], first
        told = f"{first} and {second} meet at the {place} and {chance.choice(_DOINGS)}."
        changes = [
            {"object": _id(name), "field": "location", "to": f"loc:{place}"}
            for name in (first, second)
        ]
        if is_handover:
            told += f" {first} gives the {thing} to {second}."
            changes.append({"object": f"obj:{thing}", "field": "holder", "to": _id(second)})
            holders[thing] = second
        yield {"instruction": told, "state_changes": changes}


def _id(name: str) -> str:
    return f"char:{name.lower()}"


def write_book(path: Path, words: int, **options: Any) -> dict[str, Any]:
    """Write the prepared plan in a world, creating that if need be, and return the figures."""
    if not World.exists(path):
        new_book(path, _PREMISE, words, language="en")
    with World.open(path) as world:
        book = world.book
        if book.status()["root"] == "pending":
            book.load(prepared_plan(book.audit().target), by="prepared plan")
        book.run(on_progress=_tell, **options)
        tree, found = book.tree(), book.audit()
    return {
        "model": options["model"],
        "words": found.words,
        "target": found.target,
        "beats": Counter(beat.status for beat in tree.beats()),
        "flags": Counter(flag.code for flag in found.diagnostics),
        **found.costs.total.to_json(),
    }


def _tell(made: NodeProgress) -> None:
    print(f"[{made.done}/{made.total}] {made.path} {made.what}", file=sys.stderr)


def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, metavar="WORLD")
    parser.add_argument("--words", type=int, default=100_000)
    parser.add_argument("--model", default=_SMALLEST_MODEL)
    parser.add_argument("--base-url")
    parser.add_argument("--attempts", type=int, default=3)
    parser.add_argument("--prose-check", choices=["block", "flag", "off"], default="off")
    print(json.dumps(write_book(**vars(parser.parse_args())), indent=2))


if __name__ == "__main__":
    _main()
