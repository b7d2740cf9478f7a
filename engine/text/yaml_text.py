"""Read and write YAML 1.2 as plain data, with the line of every value."""

import io
import re
from decimal import Decimal
from typing import Any

from canonlog.compiler import MAX_DEPTH, Diagnostic, Invalid, Location, path_of, show
from canonlog.engine.text.json_text import parse_fraction, parse_integer

_MAX_VALUES_FROM_ALIASES = 100_000

_WORDS: dict[str, Any] = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
# A leading zero keeps a number as text: 01234 is a postcode far more often than it is 1234.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_FRACTION = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF|nan|NaN|NAN)")
_STANDARD_TAG = "tag:yaml.org,2002:"
_KNOWN_TAGS = ("str", "int", "float", "bool", "null", "timestamp", "map", "seq", "merge", "value")


def parse_yaml(text: str) -> tuple[Any, dict[str, int]]:
    """Give the data, and the line of each path in it. Raises Invalid."""
    root, walk = _composed(text), _Walk()
    return (None if root is None else walk.value(root, ())), walk.lines


def _composed(text: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.composer import MaxDepthExceededError
    from ruamel.yaml.error import YAMLError

    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        return yaml.compose(text)
    except MaxDepthExceededError:
        raise _mistake(f"nesting is deeper than {MAX_DEPTH} levels", None, "too-large") from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        help = _help(problem, text)
        line = mark.line + 1 if mark else None
        message = f"not valid YAML: {problem}"
        raise Invalid([Diagnostic("syntax", message, line=line, help=help)]) from None


def scalars_in(text: str) -> dict[str, Any]:
    """Give the node of each path that has a single value, for `place_in_file`. Raises Invalid."""
    walk = _Walk()
    walk.value(_composed(text), ())
    return walk.scalars


def place_in_file(text: str, node: Any, line: int, column: int) -> tuple[int, int]:
    """Find where a line and column of a scalar's value stand in the file.

    Quotes, escapes, indentation and folding only add characters or change white space. So each
    other character of the value is the next of its kind in the file.
    """
    *earlier, last = [*re.split(r"\r\n|\r|\n", node.value), ""][:line]
    sought = "".join("".join([*earlier, last[:column]]).split())
    start, end = node.start_mark.index, node.end_mark.index
    if node.style:  # Past the opening quote, or the line of a block's | or >.
        start = text.find("\n", start) + 1 if node.style in "|>" else start + 1
    at = start - 1
    for character in sought:
        at = max(at, text.find(character, at + 1, end))
    at = max(at, start)
    return text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)


def dump_yaml(data: Any) -> str:
    """Write text that `parse_yaml` reads as the same data."""
    from ruamel.yaml import YAML
    from ruamel.yaml.representer import SafeRepresenter

    class Representer(SafeRepresenter):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def decimal(representer: Representer, number: Decimal) -> Any:
        tag = "int" if _INTEGER.fullmatch(str(number)) else "float"
        return representer.represent_scalar(_STANDARD_TAG + tag, str(number))

    Representer.add_representer(Decimal, decimal)
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer, yaml.width = Representer, 2**20
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(data, stream)
    return stream.getvalue()


class _Walk:
    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.scalars: dict[str, Any] = {}
        self._seen: set[int] = set()
        self._repeats = 0

    def value(self, node: Any, at: Location) -> Any:
        self._admit(node, at)
        self.lines.setdefault(path_of(at), _line(node))
        if node.id == "mapping":
            return self._mapping(node, at)
        if node.id == "sequence":
            return [self.value(item, (*at, index)) for index, item in enumerate(node.value)]
        self.scalars[path_of(at)] = node
        try:
            return _scalar(node)
        except Invalid as invalid:
            raise _mistake(invalid.diagnostics[0].message, node, "schema") from None

    def _admit(self, node: Any, at: Location) -> None:
        self._repeats += id(node) in self._seen
        self._seen.add(id(node))
        if self._repeats > _MAX_VALUES_FROM_ALIASES:
            message = f"aliases expand to more than {_MAX_VALUES_FROM_ALIASES:,} values"
            raise _mistake(message, node, "too-large")
        if len(at) > MAX_DEPTH:
            raise _mistake(f"nesting is deeper than {MAX_DEPTH} levels", node, "too-large")
        if str(node.tag).removeprefix(_STANDARD_TAG) not in _KNOWN_TAGS:
            raise _mistake(f"the tag {node.tag} is not supported", node)

    def _mapping(self, node: Any, at: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in node.value:
            if key.id != "scalar":
                raise _mistake("a key must be text", key)
            if key.value in own:
                raise _mistake(f"the key {show(key.value)} is repeated", key)
            name = _joined_surrogates(key.value)
            self.lines[path_of((*at, name))] = _line(key)
            value = self.value(item, (*at, name))
            if name != "<<" or key.style:
                own[name] = value
                continue
            for part in value if isinstance(value, list) else [value]:
                if not isinstance(part, dict):
                    raise _mistake("<< merges only mappings", key)
                merged = part | merged
        return merged | own


def _scalar(node: Any) -> Any:
    text: str = node.value
    if str(node.tag) == f"{_STANDARD_TAG}str":
        return _joined_surrogates(text)
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return parse_integer(text)
    if _FRACTION.fullmatch(text):
        return parse_fraction(text)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else text


def _joined_surrogates(text: str) -> str:
    """JSON writes an emoji as two escapes, which the parser leaves as two characters."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _help(problem: str, text: str) -> str | None:
    if "'`'" in problem and "```" in text:
        return "take out the lines of the code fence"
    if (at := text.find(":\xa0")) >= 0:
        line = text.count("\n", 0, at) + 1
        return f"line {line} has a no-break space after a colon: type a plain space there"
    if "'\\t'" in problem:
        return "indent with spaces, not tabs"
    if "alias" in problem or "alphabetic" in problem:
        return 'put a value that starts with * in quotes: "*"'
    return 'put text that holds ": " in quotes' if "mapping values" in problem else None


def _line(node: Any) -> int:
    return int(node.start_mark.line) + 1


def _mistake(message: str, node: Any, code: str = "syntax") -> Invalid:
    return Invalid([Diagnostic(code, message, line=None if node is None else _line(node))])
