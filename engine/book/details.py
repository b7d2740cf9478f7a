"""All that there is to say of one node."""

from dataclasses import dataclass
from typing import Any

from canonlog.compiler import Diagnostic
from canonlog.engine.book.change_status import PlannedChange, planned_changes
from canonlog.engine.book.plan import Beat, document
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.book.writing.assignment import assignment
from canonlog.engine.book.writing.prompt import prose_request
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Message


@dataclass(frozen=True)
class NodeDetails:
    """A chapter's `text` is that of its completed beats."""

    node: Node
    plan: dict[str, Any]
    changes: list[PlannedChange]
    text: str | None
    flags: list[Diagnostic]
    prompt: list[Message]

    def to_json(self) -> dict[str, Any]:
        changes = [
            change.to_json() | {"status": standing, "quote": quote}
            for change, standing, quote in self.changes
        ]
        return {
            "path": self.node.path,
            "status": self.node.status,
            "plan": self.plan,
            "changes": changes,
            "text": self.text,
            "flags": [flag.to_json() for flag in self.flags],
        } | ({"prompt": self.prompt} if self.prompt else {})


def node_details(tree: Tree, path: str, *, with_prompt: bool = False) -> NodeDetails:
    node = tree.locate(path)
    book, text, prompt = tree.book, node.text, []
    plan = document(node.plan) if node.plan else {}
    if isinstance(node.plan, Beat):
        plan.pop("state_changes", None)
    elif node.level == 2:
        text = "\n\n".join(b.text for b in tree.under(node.path) if b.words and b.text) or None
    if with_prompt:
        if node.path not in book.scenes:
            raise InputError("only a beat whose outline is compiled has a prompt to show")
        task, wish = assignment(book, node.path), book.wishes.get(node.path, "")
        prompt = prose_request(task, book.conventions.domain.schema, wish).messages
    changes = planned_changes(book, node.path)
    return NodeDetails(node, plan, changes, text, tree.flags.get(node.path, []), prompt)
