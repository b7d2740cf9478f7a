"""Read a text as a syntax tree of bounded size, and point at places in it."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self, TypeAlias

from canonlog.compiler.diagnostics import Diagnostic, Fault, Invalid, Location, mistake, path_of

_Located: TypeAlias = ast.expr | ast.stmt | ast.keyword

MAX_LENGTH = 20_000
MAX_NESTING = 50

# Where `ast` has another name for it than the author would.
_SYNTAX = {
    "Pow": "**", "BitAnd": "&", "BitOr": "|", "BitXor": "^", "Invert": "~", "MatMult": "@",
    "LShift": "<<", "RShift": ">>", "NamedExpr": ":=", "Starred": "*", "Slice": "a slice",
    "Dict": "a mapping", "DictComp": "a mapping", "SetComp": "{x for ...}", "Delete": "del",
    "Constant": "this kind of literal", "FunctionDef": "def", "ClassDef": "class",
    "ImportFrom": "import", "AnnAssign": "an annotation",
}  # fmt: skip


class Source:
    """The text of an expression or of statements, which can point at a line and a column."""

    def __init__(self, text: str, at: Location, *, lines_before: int = 0) -> None:
        if len(text) > MAX_LENGTH:
            raise mistake(at, f"it is longer than {MAX_LENGTH:,} characters", code="too-large")
        self._at = at
        self._lines = [""] * lines_before + re.split(r"\r\n|\r|\n", text)
        self._lines_before = lines_before
        self.depth = 0

    @classmethod
    def expression(cls, text: str, at: Location) -> tuple[Self, ast.expr]:
        """Parse an expression. It is read in brackets, so that it may run over several lines."""
        source = cls(text, at, lines_before=1)
        tree = source._parse(f"(\n{text}\n)", "eval")
        assert isinstance(tree, ast.Expression)
        if tree.body.lineno == 1:
            message = "this is not one expression" if text.strip() else "the expression is empty"
            raise source._mistake_at(2, 1, Fault("syntax", message))
        return source, tree.body

    @classmethod
    def statements(cls, text: str, at: Location) -> tuple[Self, list[ast.stmt]]:
        """Parse statements. They may all be indented, as in a Python program's own string."""
        is_indented = re.match(r"(?:[ \t]*(?:#.*)?\r?\n)*[ \t]+[^\s#]", text[:MAX_LENGTH])
        source = cls(text, at, lines_before=1 if is_indented else 0)
        tree = source._parse(f"if 1:\n{text}" if is_indented else text, "exec")
        assert isinstance(tree, ast.Module)
        match tree.body:
            case [ast.If(_, body, []), *rest] if is_indented:
                return source, [*body, *rest]
        return source, tree.body

    def written(self, node: _Located) -> str:
        """Give a node's own text, on one line."""
        lines = [line.encode() for line in self._lines[node.lineno - 1 : node.end_lineno]] or [b""]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return " ".join(line.decode(errors="ignore").strip() for line in lines)

    @contextmanager
    def at(self, node: _Located) -> Iterator[None]:
        """Turn a Fault into an Invalid at a node."""
        try:
            yield
        except Fault as fault:
            raise self.mistake(node, fault) from None

    def mistake(self, node: _Located, fault: Fault) -> Invalid:
        """Make an Invalid that points at a node."""
        line = self._lines[min(node.lineno, len(self._lines)) - 1]
        # `ast` counts a line in bytes.
        column = len(line.encode()[: node.col_offset].decode(errors="ignore")) + 1
        return self._mistake_at(node.lineno, column, fault)

    def _mistake_at(self, line: int, column: int, fault: Fault) -> Invalid:
        while len(self._lines) > self._lines_before + 1 and not self._lines[-1].strip():
            self._lines.pop()
        if line > len(self._lines):
            line, column = len(self._lines), len(self._lines[-1]) + 1
        elif line <= self._lines_before:
            line, column = self._lines_before + 1, 1
        place = {"line": line - self._lines_before, "column": max(column, 1)}
        return Invalid([fault.at(self._at, **place)])

    def _parse(self, text: str, mode: str) -> ast.AST:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text, mode=mode)
        except SyntaxError as error:
            message = re.sub(r" (\(detected at|on) line \d+\)?", "", error.msg)
            fault = Fault("syntax", message)
            raise self._mistake_at(error.lineno or 1, error.offset or 1, fault) from None
        except ValueError as error:
            raise self._mistake_at(1, 1, Fault("syntax", str(error))) from None
        except (RecursionError, MemoryError):
            raise self._too_deep() from None
        level: list[ast.AST] = [tree]
        while level := [child for node in level for child in ast.iter_child_nodes(node)]:
            self.depth += 1
            if self.depth > MAX_NESTING:
                raise self._too_deep()
        return tree

    def _too_deep(self) -> Invalid:
        message = f"it is nested deeper than {MAX_NESTING} levels"
        return Invalid([Diagnostic("too-large", message, path_of(self._at), line=1, column=1)])


def unsupported(node: ast.AST) -> Fault:
    """Make the Fault for Python syntax that the language lacks."""
    name = type(node).__name__
    return Fault("syntax", f"{_SYNTAX.get(name, name.lower())} is not part of this language")


def called(node: ast.expr) -> str | None:
    """Give the name of the function, if this is a call of one."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def sole_argument(node: ast.Call) -> ast.expr:
    """Give a call's argument. Raises a Fault unless there is exactly one."""
    if len(node.args) != 1 or node.keywords:
        raise Fault("syntax", f"{called(node)} takes one argument")
    return node.args[0]


def names_in(node: ast.AST) -> set[str]:
    """Give every bare name in a syntax tree."""
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def conjuncts(node: ast.expr) -> list[ast.expr]:
    """Split `a and b and c` into its parts."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [part for value in node.values for part in conjuncts(value)]
    return [node]
