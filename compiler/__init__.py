"""The pure core: a domain, a state and a transaction go in; an effect or diagnostics come out."""

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import Frame, placed
from canonlog.compiler.binding.paths import field_at, types_matching
from canonlog.compiler.comparison import rule_changes
from canonlog.compiler.compile import compile_transaction
from canonlog.compiler.diagnostics import (
    Diagnostic,
    Fault,
    Invalid,
    Location,
    Mistakes,
    SetBy,
    Severity,
    located,
    mistake,
    nearest,
    passes,
    path_of,
    suggest,
)
from canonlog.compiler.dice import Roll
from canonlog.compiler.documents import (
    INTEGERS,
    MAX_DEPTH,
    MAX_FAULTS,
    MAX_TEXT,
    MAX_VALUES,
    Shape,
    plain,
    shaped,
)
from canonlog.compiler.domain import Domain, bind_domain, with_claims
from canonlog.compiler.draft import Counted, Draft, Stale, stepped
from canonlog.compiler.effect import DERIVED, Change, Effect
from canonlog.compiler.evolution import compile_evolution
from canonlog.compiler.fields import NUMERIC, TIMES, Field, Kind, as_written
from canonlog.compiler.ids import MAX_ID_LENGTH, Glob, bare, is_id, is_name, type_of
from canonlog.compiler.index import ID, fold, name_key, reference_key
from canonlog.compiler.inheritance import LISTED_BY_ID, extend
from canonlog.compiler.judge import subjects_due
from canonlog.compiler.loading import OPERATION, Load, reads_other_rows
from canonlog.compiler.names import Resolver, ids_for, names_of, slug_of
from canonlog.compiler.occasion import Occasion
from canonlog.compiler.operations import operate
from canonlog.compiler.quotes import QuotedText
from canonlog.compiler.rules.actions import Action
from canonlog.compiler.rules.checks import (
    Check,
    Combination,
    Contains,
    Equals,
    Exists,
    Not,
    Predicate,
    Range,
)
from canonlog.compiler.rules.expressions import Attribute, Expression
from canonlog.compiler.rules.loops import Comprehension, Entities, Quantifier, scopes_in
from canonlog.compiler.rules.operands import (
    Arithmetic,
    Caller,
    Constant,
    Operand,
    Path,
    Reading,
    Size,
    Total,
)
from canonlog.compiler.rules.rule import Rule, Touches, Watchlist
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.steps import StepCheck, Transition, Unchanged
from canonlog.compiler.rules.unique import Unique
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.schema import COMMON_FIELDS, Schema
from canonlog.compiler.spec import (
    CheckSpec,
    DomainSpec,
    ListOrBlank,
    MappingOrBlank,
    ReadingSpec,
    many,
)
from canonlog.compiler.state import Empty, Layer, State, all_entities, matching
from canonlog.compiler.timeline import Timeline
from canonlog.compiler.times import DATE, as_datetime, stored_datetime
from canonlog.compiler.transaction import ActionCall, StateChange, Transaction
from canonlog.compiler.values import (
    Entity,
    Number,
    Ordered,
    Value,
    add,
    exact,
    has_member,
    identity,
    is_number,
    members,
    multiply,
    nfc,
    order,
    same,
    show,
    subtract,
    to_json,
    without,
)
from canonlog.compiler.verdict import Verdict, admitted
