"""The header, credits and licence that Project Gutenberg wraps around a book."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from canonlog.engine.text.manuscript.blocks import Block

_START = regex.compile(r"(?im)^\W{0,9}START OF TH(?:E|IS) PROJECT GUTENBERG")
_END = regex.compile(r"(?im)^\W{0,9}END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG")
_CREDIT = regex.compile(r"\s*(?:Produced by|E-?text prepared by)")


def mark_boilerplate(blocks: Sequence[Block]) -> list[Block]:
    start = next((i + 1 for i, block in enumerate(blocks) if _START.search(block.text)), 0)
    if 0 < start < len(blocks) and _CREDIT.match(blocks[start].text):
        start += 1
    end = next((i for i in range(start, len(blocks)) if _END.search(blocks[i].text)), len(blocks))
    return [
        *(replace(block, aside="Project Gutenberg's header") for block in blocks[:start]),
        *blocks[start:end],
        *(replace(block, aside="Project Gutenberg's licence") for block in blocks[end:]),
    ]
