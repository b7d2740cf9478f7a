"""The pure core: a domain, a state and a transaction go in; an effect or diagnostics come out.

It has no I/O, clock, chance or model. Start at `compile.py`, which takes one transaction through
`execution.py` and `judge.py`. `domain.py` reads a domain file: `spec.py` gives its shape, and
`binding/` and `language/` turn its rules into the tree of `rules/`.

To add a field type, name it in `ScalarType` and give it a row of `KINDS`, both in `fields.py`.
Importers and models treat it as text, unless it is also given a reader in `engine/text/values.py`
and a JSON Schema in `engine/llm/structured.py`.
"""

from canonlog.compiler.binding.roles import OWNER
from canonlog.compiler.binding.types import field_at
from canonlog.compiler.bulk_load import IMPORT_OPERATION, BulkLoad
from canonlog.compiler.compile import compile_transaction
from canonlog.compiler.conditions import Condition
from canonlog.compiler.creation import is_unused
from canonlog.compiler.diagnostics import (
    ABSENT,
    Cause,
    Causes,
    Diagnostic,
    Fault,
    Invalid,
    Location,
    Mistakes,
    SetBy,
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
from canonlog.compiler.draft import (
    Draft,
    StaleFields,
    TalliedState,
    effect_touches,
    replace_entities,
)
from canonlog.compiler.effect import DERIVED, Change, Effect, Verdict, as_warnings
from canonlog.compiler.evidence import Evidence, Statement
from canonlog.compiler.evolution import compile_evolution, rule_changes
from canonlog.compiler.excerpts import excerpts_of, is_excerpt, spliced
from canonlog.compiler.explaining import with_names
from canonlog.compiler.fields import NUMERIC, TIMES, Field, Kind, apply_operation, as_written
from canonlog.compiler.inheritance import LISTED_BY_ID, extend_domain
from canonlog.compiler.judge import audit_state
from canonlog.compiler.names import Resolver, ids_for, names_of, slug_of
from canonlog.compiler.rules.aggregates import Entities, Total, Unique
from canonlog.compiler.rules.checks import Combination, Exists, Not, Predicate
from canonlog.compiler.rules.declarations import Action, Procedure, RequirementFailed, Rule
from canonlog.compiler.rules.operands import Attribute, Caller, Constant, Local, Path, Subject
from canonlog.compiler.rules.roles import Role
from canonlog.compiler.rules.steps import Transition
from canonlog.compiler.rules.tree import Check, FieldValue, Operand, RuleNode, Scope, WorkBudget
from canonlog.compiler.rules.watches import ANY_FIELD, Touches
from canonlog.compiler.schema import (
    COMMON_FIELDS,
    MAX_ID_LENGTH,
    Glob,
    Schema,
    bare,
    is_id,
    is_name,
    type_of,
)
from canonlog.compiler.selection import OPERATORS, Filter, ValueNotation, parse_filters, select
from canonlog.compiler.spec import CheckSpec, DomainSpec, ListOrBlank, MappingOrBlank
from canonlog.compiler.state import (
    ID,
    Empty,
    Layer,
    State,
    all_entities,
    fold,
    matching,
    name_key,
    reference_key,
)
from canonlog.compiler.timeline import Timeline
from canonlog.compiler.transaction import (
    ActionCall,
    CompileContext,
    Detail,
    Observer,
    QuotedText,
    StateChange,
    Transaction,
)
from canonlog.compiler.values import (
    ISO_DATE,
    Entity,
    Number,
    Ordered,
    Value,
    add,
    as_date,
    as_datetime,
    distance,
    exact,
    has_member,
    identity,
    is_number,
    members,
    multiply,
    nfc,
    same,
    show,
    stored_datetime,
    subtract,
    to_json,
    without,
)
from canonlog.compiler.viewpoint import Viewpoint, seen_difference
