"""The shape of a domain file. `binding` gives it meaning."""

from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import BeforeValidator, Discriminator, Field, Tag, WithJsonSchema

from canonlog.compiler.diagnostics import Severity
from canonlog.compiler.documents import Shape
from canonlog.compiler.fields import ScalarType

T = TypeVar("T")

CheckType: TypeAlias = Literal[
    "equals", "not_equals", "contains", "not_contains", "range", "unchanged", "changed", "in",
    "exists", "transition", "monotonic", "unique", "count",
]  # fmt: skip
Moment: TypeAlias = Literal["before", "after"]
GROWING = ("up", "increasing", "grow")

OneOrMany: TypeAlias = Annotated[
    Annotated[T, Tag("<one>")] | Annotated[list[T], Tag("<many>")],
    Discriminator(lambda value: "<many>" if isinstance(value, list) else "<one>"),
]
# In YAML, a key with nothing under it is null.
MappingOrBlank: TypeAlias = Annotated[T, BeforeValidator(lambda v: {} if v is None else v)]
ListOrBlank: TypeAlias = Annotated[list[T], BeforeValidator(lambda v: [] if v is None else v)]

OperandOr: TypeAlias = Annotated[
    Annotated[T, Tag("<plain>")] | Annotated["OperandSpec", Tag("<operand>")],
    Discriminator(lambda value: "<operand>" if isinstance(value, dict | Shape) else "<plain>"),
]
_Literal: TypeAlias = Annotated[Any, WithJsonSchema({"not": {"type": "object"}})]


class OperandSpec(Shape):
    """A value worked out from state: one of field, sum, product, size, count and total."""

    field: str | None = None
    object: str | None = None
    sum: list[OperandOr[_Literal]] | None = Field(None, min_length=1)
    product: list[OperandOr[_Literal]] | None = Field(None, min_length=1)
    size: str | None = None
    count: str | None = Field(None, description="A glob.")
    total: OperandOr[str] | None = None
    over: str | None = Field(None, description="The glob that a total runs over.")
    where: "OneOrMany[CheckSpec] | None" = None
    by: str | None = Field(None, description="Only entities that refer to this one by this field.")
    at: Moment | None = None


class CheckSpec(Shape):
    """A check has a `type`, or combines others with `any`, `all` or `not`."""

    type: CheckType | None = None
    object: str | None = Field(None, description="An ID or a glob.")
    field: OperandOr[str] | None = Field(None, description="A field, a path or an operand.")
    value: OperandOr[_Literal] = None
    values: list[Any] | None = None
    min: OperandOr[_Literal] = None
    max: OperandOr[_Literal] = None
    allowed: dict[str, Any] | None = Field(None, description="The states that may follow each.")
    initial: Any = None
    direction: Literal["up", "down", "increasing", "decreasing", "grow", "shrink"] = "up"
    where: "OneOrMany[CheckSpec] | None" = None
    at: Moment | None = None
    any: "list[CheckSpec] | None" = Field(None, min_length=1)
    all: "list[CheckSpec] | None" = Field(None, min_length=1)
    not_: "CheckSpec | None" = Field(None, alias="not")


Condition: TypeAlias = Annotated[
    Annotated[str, Tag("<expression>")] | Annotated[CheckSpec, Tag("<check>")],
    Discriminator(lambda value: "<expression>" if isinstance(value, str) else "<check>"),
]
_FOR = "A type, a glob or an ID. Bare names in expressions are that entity's fields."


class ConstraintSpec(Shape):
    """A rule that transactions must keep."""

    id: str = Field(min_length=1)
    rule: str | None = Field(None, description="The rule in words, for people and models.")
    for_: str | None = Field(None, alias="for", description=_FOR)
    when: OneOrMany[Condition] | None = None
    check: Condition | None = Field(None, description="Without one, the rule is not enforced.")
    severity: Severity = "error"


class TriggerSpec(Shape):
    """What follows by itself once a transaction has made `when` hold."""

    id: str = Field(min_length=1)
    rule: str | None = Field(None, description="The trigger in words, for people and models.")
    for_: str | None = Field(None, alias="for", description=_FOR)
    when: OneOrMany[Condition]
    do: str = Field(description="Statements, as in an action.")


class ValueSpec(Shape):
    """What a field and a parameter have in common."""

    type: Literal[ScalarType, "set", "list"]
    of: ScalarType | None = Field(None, description="The type of a set's or a list's members.")
    to: OneOrMany[str] | None = Field(None, description="The types that a ref may point to.")
    values: list[Any] | None = Field(None, min_length=1, description="An enum's values.")
    nullable: bool = False
    default: Any = None


class FieldSpec(ValueSpec):
    """One field of a type."""

    description: str | None = Field(None, description="What it is for, to whoever sets it.")
    derived: str | None = Field(None, description="An expression that gives it its value.")
    hidden: bool = Field(False, description="Never shown to a viewpoint.")
    ask: str | None = Field(None, description="A question for the value, with {subject}.")
    says: str | None = Field(None, description="A statement of it, with {subject} and {value}.")
    # Carried as written, like `book`: whoever reads prose validates it.
    reading: Any = Field(True, description="How it is read from prose, if at all.")


class ParamSpec(ValueSpec):
    """An action's parameter. It must be given, unless it is nullable or has a default."""

    description: str | None = None


class ActionSpec(Shape):
    """Something that can be done, and what follows from it."""

    description: str | None = Field(None, description="What it does, for people and models.")
    words: ListOrBlank[str] = Field([], description="Other words for it, to help a small model.")
    example: str | None = Field(None, description="A sentence that tells of it, likewise.")
    params: MappingOrBlank[dict[str, ParamSpec]] = {}
    confirm: bool = Field(False, description="As a model's tool, it needs the person's yes.")
    do: str = Field(description="Statements, in a small subset of Python's syntax.")


class RoleSpec(Shape):
    """What one kind of caller may do and see. All else is refused, and unseen."""

    description: str | None = None
    may: ListOrBlank[str] = Field([], description="Actions, and `edit` for raw changes.")
    sees: MappingOrBlank[dict[str, bool | str]] = Field(
        {}, description="For a TYPE or a TYPE.FIELD: true, false, or a test of the entity and `by`."
    )


class SecretSpec(Shape):
    """The reference fields through which a viewpoint knows a secret type's entities."""

    known_through: OneOrMany[str]


class TypeSpec(Shape):
    """One type of entity."""

    description: str | None = None
    fields: MappingOrBlank[dict[str, FieldSpec]] = {}
    secret: SecretSpec | None = None


class ClaimSpec(Shape):
    """A claim with the rules that keep it. A domain that extends this one loses it with them."""

    claim: OneOrMany[Condition]
    rests_on: OneOrMany[str]


def _form_of_claim(value: Any) -> str:
    is_resting = "claim" in value if isinstance(value, dict) else isinstance(value, ClaimSpec)
    return "<resting>" if is_resting else "<bare>"


_Claim: TypeAlias = Annotated[
    Annotated[ClaimSpec, Tag("<resting>")] | Annotated[OneOrMany[Condition], Tag("<bare>")],
    Discriminator(_form_of_claim),
]


class DomainSpec(Shape):
    """Types, starting entities and rules."""

    name: str = "untitled"
    description: str | None = None
    extends: str | None = Field(None, description="A shipped domain to build on.")
    without: ListOrBlank[str] = Field(
        [], description="Rules, actions and roles of `extends` to drop."
    )
    prose: str | None = Field(None, description="How a model should write a transaction's text.")
    book: MappingOrBlank[dict[str, Any]] = Field({}, description="How a book is planned in it.")
    play: MappingOrBlank[dict[str, Any]] = Field({}, description="How it is played as a game.")
    types: MappingOrBlank[dict[str, MappingOrBlank[TypeSpec]]] = {}
    entities: MappingOrBlank[dict[str, MappingOrBlank[dict[str, Any]]]] = {}
    constraints: ListOrBlank[ConstraintSpec] = []
    actions: MappingOrBlank[dict[str, ActionSpec]] = {}
    triggers: ListOrBlank[TriggerSpec] = []
    roles: MappingOrBlank[dict[str, MappingOrBlank[RoleSpec]]] = {}
    assertions: MappingOrBlank[dict[str, Condition]] = {}
    never: ListOrBlank[_Claim] = []
    severity: MappingOrBlank[dict[str, Severity]] = {}
    require_quotes: bool = False
