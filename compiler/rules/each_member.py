"""Judge `all(... for member in FIELD)` by the members that a change concerns, and not by all."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from msgspec import structs

from canonlog.compiler.excerpts import excerpts_of
from canonlog.compiler.rules.aggregates import Quantifier
from canonlog.compiler.rules.checks import Combination, Not, Predicate
from canonlog.compiler.rules.operands import Attribute, Constant, Local, Path
from canonlog.compiler.rules.tree import Check, RuleNode, Scope
from canonlog.compiler.rules.watches import Touches
from canonlog.compiler.values import Value, members


@dataclass(frozen=True)
class EachMember:
    """A test of each member of the subject's set or list, which reads nothing but that member.

    A member that was there before, and whose fields are as they were, passes or fails as it did.
    """

    collection: Path
    name: str
    # It holds of a member that passes, or that the loop passes over.
    test: Check
    # The fields of a member that it reads.
    read: frozenset[str]

    @classmethod
    def of(cls, check: Check | None) -> Self | None:
        """Give a check in this form, if it has it."""
        if not (isinstance(check, Quantifier) and check.needs_all and len(check.loops) == 1):
            return None
        [loop] = check.loops
        test = Combination((*map(Not, loop.conditions), check.check), needs_all=False)
        match loop.sources:
            case [Path(fields=[_], anchor=None, before=False) as collection]:
                if all(map(_reads_one_member, test.walk())):
                    read = frozenset(each.name for each in test.find(Attribute))
                    return cls(collection, loop.names[0], test, read)
        return None

    def in_doubt(
        self, subjects: Iterable[str | None], touches: Touches, scope: Scope
    ) -> Iterable[str | None]:
        """Leave out the subjects that can have no new failure. `touches` are all that changed."""
        # Whether a changed entity is a member need not be asked, as long as it passes.
        if not all(self._passes(i, scope) for i, name in touches if name in self.read):
            return subjects
        return [one for one in subjects if not self._passes_newcomers(scope.about(one))]

    def _passes_newcomers(self, scope: Scope) -> bool:
        old, new = (members(self.collection.evaluate(each)) for each in (scope.earlier, scope))
        return all(self._passes(member, scope) for member in excerpts_of(old, new)[1]["members"])

    def _passes(self, member: Value, scope: Scope) -> bool:
        return self.test.holds(structs.replace(scope, names={self.name: member}))


def _reads_one_member(node: RuleNode) -> bool:
    if isinstance(node, Attribute):
        return isinstance(node.holder, Local) and not node.before
    return isinstance(node, Predicate | Combination | Not | Local | Constant)
