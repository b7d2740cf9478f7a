"""What a step can be: one of the domain's actions, or an edit that none of them serves."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from canonlog.compiler import NUMERIC, Action, Field, Value
from canonlog.engine.llm import DomainSummary, one_line
from canonlog.engine.play.replies import CREATE, DELETE, EDIT
from canonlog.engine.text import FUNCTION_WORDS, PARTICLES, words

_OPS = {"set to": "set", "raise by": "add", "lower by": "add", "add": "append", "remove": "remove"}


@dataclass(frozen=True, eq=False)
class Verb:
    """An action or an edit, with the words by which a step says it."""

    name: str
    description: str
    params: Mapping[str, Field]
    # The words that say it, and those that only its description has.
    words: frozenset[str]
    hints: frozenset[str] = frozenset()
    param_descriptions: Mapping[str, str | None] = field(default_factory=dict)
    example: str | None = None
    is_action: bool = True
    # The field that it edits, or the types that it creates, by what each is called.
    edits: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)

    @property
    def references(self) -> list[Field]:
        return [param for param in self.params.values() if param.kind == "ref"]

    def kinds_in(self, said: Collection[str]) -> list[str]:
        """Lists the types that it could create which these words name."""
        return [kind for kind in self.kinds if any(word.startswith(kind) for word in said)]

    def as_said(self, said: Collection[str]) -> "Verb":
        """Settles from a step's words what a model would only guess at."""
        if self.kinds:
            kind = Field("kind", "enum", values=tuple(self.kinds_in(said)))
            return replace(self, params={**self.params, "kind": kind})
        # It takes "up to 5" for a rise of 5.
        if self.edits and self.params[self.edits].kind in NUMERIC and "by" not in said:
            return replace(self, params={k: v for k, v in self.params.items() if k != "how"})
        return self

    def call(self, args: Mapping[str, Value]) -> dict[str, Any]:
        """Writes the call as a capable model would."""
        if self.kinds:
            type_name = self.kinds.get(str(args.get("kind")))
            return {"name": CREATE, "args": [type_name, args.get("name")]}
        if not self.edits:
            return {"name": self.name, "args": dict(args)}
        how, value = args.get("how", "set to"), args.get(self.edits)
        if how == "lower by" and isinstance(value, int | float):
            value = -abs(value)
        return {"name": EDIT, "args": [args.get("whose"), self.edits, _OPS[how], value]}


def verbs_of(summary: DomainSummary) -> list[Verb]:
    """Lists a verb for each action, and for each edit that no action serves."""
    used = Counter(word for action in summary.actions for word in _content(action.description))
    common = {word for word, count in used.items() if count > 1} | summary.fields.keys()
    actions = [_action(action, summary, common) for action in summary.actions]
    edits = _edits(summary) if summary.may_edit else ()
    others = (verb for verb in edits if verb.name not in summary.domain.actions)
    return [*actions, *others]


def _action(action: Action, summary: DomainSummary, common: set[str]) -> Verb:
    spec = summary.domain.spec.actions[action.name]
    of_names = _content(action.name.replace("_", " "))
    return Verb(
        action.name,
        one_line(action.description or action.name.replace("_", " ")),
        action.params,
        frozenset((of_names - summary.fields.keys() or of_names) | _content(" ".join(spec.words))),
        frozenset(_content(action.description) - common),
        {name: param.description for name, param in spec.params.items()},
        spec.example,
    )


def _edits(summary: DomainSummary) -> Iterator[Verb]:
    made = {name for action in summary.actions for name in action.creates}
    if kinds := dict(_nouns([name for name in summary.fields if name not in made], summary)):
        params = {"name": Field("name", "text"), "kind": Field("kind", "enum", values=(*kinds,))}
        said = frozenset({"create", "add", "new", "introduce", "named", "called"})
        yield Verb(CREATE, "Something new is added.", params, said, is_action=False, kinds=kinds)
    params = {"entity": Field("entity", "ref")}
    yield Verb(DELETE, "A record is deleted.", params, frozenset({DELETE}), is_action=False)
    for type_name, fields in summary.fields.items():
        yield from (_edit(type_name, each) for each in fields)


def _nouns(type_names: list[str], summary: DomainSummary) -> Iterator[tuple[str, str]]:
    """Each type under its name, and under the first noun of its description: "A place" is `loc`."""
    for name in type_names:
        described = words(summary.domain.schema.types[name].description or "")
        if described[:1] in (["a"], ["an"]) and described[1:]:
            yield described[1], name
        yield name, name


def _edit(type_name: str, edited: Field) -> Verb:
    """It is known by the field's name, or by one of its values."""
    params = {"whose": Field("whose", "ref", targets=(type_name,))}
    if edited.is_many:
        params["how"] = Field("how", "enum", values=("add", "remove"))
    elif edited.kind in NUMERIC:
        params["how"] = Field("how", "enum", values=("raise by", "lower by"))
    params[edited.name] = replace(edited.member, default=None)
    said = _content(" ".join([edited.name.replace("_", " "), *map(str, edited.values)]))
    said |= {"rename"} if edited.name == "name" else set()
    about = f"The {edited.name} of a {type_name} changes."
    hints = frozenset({"change", "update", "mark"})
    return Verb(EDIT, about, params, frozenset(said), hints, is_action=False, edits=edited.name)


def _content(text: str | None) -> set[str]:
    return set(words(text or "")) - FUNCTION_WORDS - PARTICLES
