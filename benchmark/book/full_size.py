"""A real model writes a prepared plan: `python -m canonlog.benchmark.book.full_size WORLD`.

It shows the machinery at full size, and says nothing of quality. Run it again to resume.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from canonlog.benchmark.book.prepared_plan import PREMISE, prepared_plan
from canonlog.engine.book import (
    BookState,
    NodeProgress,
    RunListener,
    RunOptions,
    audit_book,
    load_plan,
    read_tree,
    run_book,
    start_book_in,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.store import open_world, world_exists
from canonlog.engine.text import dump_yaml

SMALLEST_MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def write_book(world: Path, words: int, options: RunOptions) -> dict[str, Any]:
    if not world_exists(world):
        start_book_in(world, {"premise": PREMISE, "words": words, "language": "en"})
    with open_world(world) as ledger:
        book = BookState(ledger)
        if book.bible is None:
            plan = world.with_suffix(".plan.yaml")
            plan.write_text(dump_yaml(prepared_plan(book.brief.words)), "utf-8")
            load_plan(ledger, plan, "prepared plan")
        run_book(ledger, options, RunListener(_tell))
        tree = read_tree(ledger)
        found = audit_book(tree)
    return {
        "model": options.model,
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
    parser.add_argument("world", type=Path)
    parser.add_argument("--words", type=int, default=100_000)
    parser.add_argument("--model", default=SMALLEST_MODEL)
    parser.add_argument("--base-url")
    parser.add_argument("--attempts", type=int, default=3)
    parser.add_argument("--prose-check", type=Strictness, default=Strictness.OFF)
    given = parser.parse_args()
    options = RunOptions(
        attempts=given.attempts,
        prose_check=given.prose_check,
        model=given.model,
        base_url=given.base_url,
    )
    result = write_book(given.world, given.words, options)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    _main()
