"""A book's part of the page: its tree, its flags and its text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from canonlog.compiler import QuotedText
from canonlog.engine.book import (
    Arc,
    BookState,
    Chapter,
    Node,
    Tree,
    audit_book,
    planned_changes,
    read_tree,
)
from canonlog.engine.store import Ledger


def book_content(ledger: Ledger, last: int) -> dict[str, Any]:
    """The book names the page. Its nodes are in reading order, with the flags of `book audit`."""
    tree = read_tree(ledger, last)
    flags = defaultdict(list)
    for flag in audit_book(tree).diagnostics:
        flags[flag.path].append(flag.to_json() | {"path": ""})
    nodes = [_node(tree, node) | {"flags": flags[path]} for path, node in tree.nodes.items()]
    book = {"premise": tree.book.brief.premise, "nodes": nodes}
    return {"name": tree.title, "description": None, "book": book}


def _node(tree: Tree, node: Node) -> dict[str, Any]:
    scene = tree.book.scenes.get(node.path)
    return {
        "path": node.path,
        "level": node.level,
        "status": node.status,
        "title": node.title,
        "about": _about(node),
        "words": sum(beat.words for beat in tree.beats(node.path)),
        "target": node.target,
        "text": node.text,
        "seq": scene and scene.seq,
        "readings": list(_readings(tree.book, node)),
    }


def _about(node: Node) -> str | None:
    if isinstance(node.plan, Arc):
        return node.plan.summary
    return node.plan.purpose if isinstance(node.plan, Chapter) else None


def _readings(book: BookState, node: Node) -> Iterator[dict[str, Any]]:
    """One for each change of the beat's event: whether the prose shows it, and where."""
    prose = QuotedText(node.text or "")
    for _, standing, quote in planned_changes(book, node.path):
        yield {"standing": standing, "span": prose.span(quote) if quote else None}
