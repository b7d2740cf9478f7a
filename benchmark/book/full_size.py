"""Have a real model write a prepared plan: `python -m canonlog.benchmark.book.full_size WORLD`.

It shows the machinery at full size, and says nothing of quality. Run it again to resume.
"""

import argparse
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from canonlog import World, new_book
from canonlog.engine.book import (
    Brief,
    NodeProgress,
    word_budgets,
)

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
    brief, town = Brief(premise=_PREMISE, words=words), _Town()
    entities = town.entities()
    arcs = []
    for number, arc in enumerate(word_budgets(brief), start=1):
        chapters = [town.chapter(budgets) for budgets in arc]
        arcs.append({"title": f"Week {number}", "chapters": chapters})
    metadata = {"title": "High Water", "language": "en", "style": {"register": "plain"}}
    return {"metadata": metadata, "global_entities": entities, "macro_arc": arcs}


class _Town:
    def __init__(self) -> None:
        self._random = random.Random(0)
        self._holders = dict(zip(_THINGS, _PEOPLE, strict=False))
        self._beats = self._chapters = 0

    def entities(self) -> dict[str, Any]:
        people = {_id(n): {"name": n, "definition": f"The {job}."} for n, job in _PEOPLE.items()}
        places = {f"loc:{place}": {"name": f"the {place}"} for place in _PLACES}
        things = {
            f"obj:{t}": {"name": f"the {t}", "holder": _id(h)} for t, h in self._holders.items()
        }
        return people | places | things

    def chapter(self, budgets: list[int]) -> dict[str, Any]:
        self._chapters += 1
        return {"title": f"Day {self._chapters}", "beats": list(self._meetings(budgets))}

    def _meetings(self, budgets: list[int]) -> Iterator[dict[str, Any]]:
        for words in budgets:
            self._beats += 1
            thing, place = self._random.choice(_THINGS), self._random.choice(_PLACES)
            first, second = self._random.sample(list(_PEOPLE), 2)
            is_handover = self._beats % _BEATS_TO_A_HANDOVER == 0
            if is_handover and first != self._holders[thing]:
                first, second = self._holders[thing], first
            told = f"{first} and {second} meet at the {place} and {self._random.choice(_DOINGS)}."
            changes = [
                {"object": _id(name), "field": "location", "to": f"loc:{place}"}
                for name in (first, second)
            ]
            if is_handover:
                told += f" {first} gives the {thing} to {second}."
                changes.append({"object": f"obj:{thing}", "field": "holder", "to": _id(second)})
                self._holders[thing] = second
            yield {"instruction": told, "words": words, "state_changes": changes}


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


def _tell(news: NodeProgress) -> None:
    print(f"[{news.done}/{news.total}] {news.path} {news.what}", file=sys.stderr)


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
