"""Bind the operands of one rule, and note what they read."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from canonlog.compiler.binding.types import (
    NUMBER,
    bind_literal,
    common_field,
    field_at,
    has_single_links,
    types_matching,
)
from canonlog.compiler.diagnostics import Fault, Location, located, mistake, suggest
from canonlog.compiler.documents import Shape, plain
from canonlog.compiler.fields import NUMERIC, Field, Resolve
from canonlog.compiler.rules.aggregates import Total
from canonlog.compiler.rules.operands import Arithmetic, Caller, Constant, Path, SetSize
from canonlog.compiler.rules.tree import Check, Operand
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.schema import Glob, Schema, is_id, type_of
from canonlog.compiler.spec import CheckSpec, OperandSpec
from canonlog.compiler.values import Value, members, nfc, show

CALLER_FIELDS = ("$by", "$operation")

_OTHER_KEYS = {
    "field": ["object"],
    "size": ["object"],
    "sum": [],
    "product": [],
    "count": ["where", "by", "object"],
    "total": ["over", "where", "by", "object"],
}


class Frame(NamedTuple):
    """What a check or an operand inherits from those around it."""

    subject: Glob | None
    anchor: str | None = None
    before: bool = False
    in_total: bool = False
    # In a `never` claim: True where the check is to hold, and False under a `not`.
    is_sought: bool | None = None


class Typed(NamedTuple):
    """An operand and its type, which is None where it cannot be known."""

    operand: Operand
    field: Field | None


@dataclass
class OperandBinder(ABC):
    """Turns the written operands of one rule into nodes, and notes what they read."""

    schema: Schema
    resolve_name: Resolve
    # Inner totals come before those that read them.
    totals: dict[str, Total] = field(default_factory=dict)
    unique_fields: set[str] = field(default_factory=set)
    # The types, or in an open domain the prefixes of its starting entities.
    type_names: Collection[str] = ()
    named_ids: set[str] = field(default_factory=set)
    reads_before: bool = False
    reads_caller: bool = False
    reads_now: bool = False
    reads_self: bool = False
    rolls: bool = False
    judged_each_change: bool = False
    # What expressions read: the name of each field, and the type and name of each derived one.
    fields_read: set[str] = field(default_factory=set)
    derived_read: list[tuple[str, str]] = field(default_factory=list)

    @abstractmethod
    def check(self, spec: CheckSpec, frame: Frame, at: Location) -> Check:
        """Bind a structured check."""

    def checks(
        self, specs: CheckSpec | list[CheckSpec] | None, frame: Frame, at: Location
    ) -> tuple[Check, ...]:
        """Bind none, one or a list of structured checks."""
        return tuple(self.check(spec, frame, place) for spec, place in with_locations(specs, at))

    def enter(self, spec: CheckSpec | OperandSpec, frame: Frame, at: Location) -> Frame:
        """Give the frame inside a check or an operand, by its own `at` and `object`."""
        if spec.at:
            frame = frame._replace(before=spec.at == "before")
        if frame.before:
            self.read_before(frame, (*at, "at"))
        if spec.object is None or (isinstance(spec, CheckSpec) and spec.type == "count"):
            return frame
        with located((*at, "object")):
            target = self.glob(spec.object)
            if not target.is_one_id and target != frame.subject:
                help = "to speak of other entities, use a path, or {count: GLOB, where: CHECK}"
                raise Fault("schema", f"{target.pattern} is a second glob in one rule", help)
        return frame._replace(anchor=None if target == frame.subject else target.pattern)

    def read_before(self, frame: Frame, at: Location) -> None:
        """Note that the earlier state is read. Raises Invalid inside a total."""
        if frame.in_total:
            help = "put at: before on the count or total itself"
            raise mistake(at, "the inside of a count or total reads one state alone", help)
        self.reads_before = True

    def glob(self, text: str) -> Glob:
        """Bind a glob that fits some type, or an entity's ID or name."""
        glob = Glob(nfc(text))
        if glob.is_one_id:
            return Glob(self.reference(text, ()))
        types_matching(self.schema, glob)
        return glob

    def reference(self, text: str, types: tuple[str, ...]) -> str:
        """Resolve a name to an ID. A full ID may be of an entity that is yet to be created."""
        if not is_id(text) and text in self.schema.types:
            raise Fault("unknown-object", f"{text} is a type", f'write "{text}:*" for all of them')
        entity_id = self.schema.require_id(text) if is_id(text) else self.resolve_name(text, types)
        if types and type_of(entity_id) not in types:
            raise Fault("wrong-type", f"{entity_id} is not of type {' or '.join(types)}")
        self.named_ids.add(entity_id)
        return entity_id

    def read_field(self, types: Sequence[str], name: str) -> Field | None:
        """Note that a field of one of `types` is read, and give its type."""
        self.fields_read.add(name)
        self.derived_read += ((t, name) for t in types if self.schema.is_derived(f"{t}:", name))
        return common_field(self.schema, types, name)

    def source(
        self, spec: str | OperandSpec, frame: Frame, at: Location, *, may_be_whole: bool = False
    ) -> Typed:
        """Bind what a check reads, where a bare string is a path."""
        if isinstance(spec, OperandSpec):
            return self._operand(spec, frame, at)
        if spec in CALLER_FIELDS and not frame.in_total:
            self.reads_caller = True
            return Typed(Caller(spec), Field(spec, "text"))
        return Typed(*self.path(spec, frame, at, may_be_whole=may_be_whole))

    def value(self, spec: Value, like: Field | None, frame: Frame, at: Location) -> Operand:
        """Bind what a check compares with, where a bare string is a literal of type `like`."""
        if not isinstance(spec, OperandSpec):
            return Constant(self.literal(spec, like, at))
        if frame.subject and not frame.subject.is_one_id:
            frame = frame._replace(anchor=None)
        return self._operand(spec, frame, at).operand

    def literal(self, value: Value, like: Field | None, at: Location) -> Value:
        """Read a literal as a value of the type `like`."""
        with located(at):
            return bind_literal(value, like, self.reference)

    def path(
        self, text: str, frame: Frame, at: Location, *, may_be_whole: bool = False
    ) -> tuple[Path, Field | None]:
        """Bind a dotted path, and give the type at its end. A last `*` is the whole entity."""
        names = tuple(nfc(text).split("."))
        with located(at):
            field = field_at(self.schema, self._start(frame), names)
        if names[-1] == ANY_FIELD and not may_be_whole:
            raise mistake(at, '"*" goes only with changed and unchanged')
        is_single = has_single_links(self.schema, names)
        return Path(names, frame.anchor, frame.before, is_single), field

    def total(self, spec: OperandSpec, frame: Frame, at: Location) -> Total:
        """Bind a count or a total. One that spans the world is noted, to be kept as a tally."""
        key = "count" if spec.count else "over"
        with located((*at, key)):
            if not (pattern := spec.count or spec.over):
                raise Fault("schema", 'a total needs "over", a glob')
            over = self.glob(pattern)
        inside = Frame(over, in_total=True)
        amount = self._number(spec.total, inside, (*at, "total")) if spec.total else None
        where = self.checks(spec.where, inside, (*at, "where"))
        if spec.by:
            with located((*at, "by")):
                self._start(frame)
                field_at(self.schema, over, (nfc(spec.by), ANY_FIELD))
        elif spec.object:
            raise mistake((*at, "object"), 'a count or total takes "object" only with "by"')
        name = json.dumps(plain([over.pattern, spec.total, spec.where]), default=repr)
        by = nfc(spec.by) if spec.by else None
        total = Total(name, over, amount, where, by, frame.anchor, frame.before)
        if not by:
            self.totals.setdefault(name, replace(total, before=False))
        return total

    def _start(self, frame: Frame) -> Glob:
        if start := Glob(frame.anchor) if frame.anchor else frame.subject:
            return start
        raise Fault("schema", "the check does not say of which entity", 'add "object": ID or glob')

    def _operand(self, spec: OperandSpec, frame: Frame, at: Location) -> Typed:
        kind = next((key for key in _OTHER_KEYS if getattr(spec, key)), None)
        if kind is None:
            raise mistake(at, f"an operand needs one of {', '.join(_OTHER_KEYS)}")
        allow_only(spec, [kind, "at", *_OTHER_KEYS[kind]], f"the operand {kind}", at)
        frame = self.enter(spec, frame, at)
        if spec.field:
            return self.source(spec.field, frame, (*at, kind))
        if spec.size:
            return Typed(self._size(spec.size, frame, (*at, kind)), NUMBER)
        if spec.count or spec.total:
            return Typed(self.total(spec, frame, at), NUMBER)
        written = with_locations(getattr(spec, kind), (*at, kind))
        terms = tuple(self._term(term, frame, place) for term, place in written)
        return Typed(Arithmetic(terms, kind == "product"), NUMBER)

    def _size(self, text: str, frame: Frame, at: Location) -> SetSize:
        path, field = self.path(text, frame, at)
        if field and not field.is_many:
            raise mistake(at, f"{field.name} is not a set, so it has no size", code="wrong-type")
        return SetSize(path)

    def _term(self, spec: Value, frame: Frame, at: Location) -> Operand:
        """A number, an operand, or a path written bare."""
        is_path = isinstance(spec, str) and isinstance(NUMBER.load(spec), str)
        if is_path or isinstance(spec, OperandSpec):
            return self._number(spec, frame, at)
        return Constant(self.literal(spec, NUMBER, at))

    def _number(self, spec: str | OperandSpec, frame: Frame, at: Location) -> Operand:
        operand, field = self.source(spec, frame, at)
        if field and (field.is_many or field.kind not in NUMERIC):
            raise mistake(at, f"{field.name} is not a number", code="wrong-type")
        return operand


def with_locations(specs: Value, at: Location) -> list[tuple[Value, Location]]:
    """Pair each of none, one or many specs with its place in the file."""
    if isinstance(specs, list):
        return [(spec, (*at, index)) for index, spec in enumerate(specs)]
    return [(spec, at) for spec in members(specs)]


def allow_only(spec: Shape, keys: list[str], what: str, at: Location) -> None:
    """Raise Invalid if `spec` has a key that is not among `keys`."""
    for key in sorted(name.rstrip("_") for name in spec.model_fields_set):
        if key not in keys:
            raise mistake((*at, key), f"{what} takes no {show(key)}", suggest(key, keys))
