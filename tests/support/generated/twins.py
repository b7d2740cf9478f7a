"""The expression that says what a structured constraint says."""

from itertools import count

from tests.support.reference import listed
from tests.support.reference.checks import spares_the_new

MANY = ("all", "tags")


class NoTwin(Exception):
    """The structured check says what no plain expression does."""


def twin(constraint):
    check = constraint["check"]
    subject = {"for": check["object"]} if "object" in check and check.get("type") != "count" else {}
    guards = [_Writer().guard(guard) for guard in constraint.get("when", ())]
    return {"id": constraint["id"], "when": guards, "check": _Writer().check(check)} | subject


class _Writer:
    def __init__(self, me="self", names=None):
        self.me, self.names = me, names or (f"x{number}" for number in count())
        # A path through a set means every member, and so opens a loop.
        self.loops = []

    def guard(self, check):
        return "before(self) and " * spares_the_new(check) + self.check(check)

    def check(self, check):
        if "not" in check:
            return f"not ({self.check(check['not'])})"
        if "any" in check:
            return " or ".join(f"({self.check(part)})" for part in check["any"])
        inner = _Writer(self.me, self.names)
        test = inner._test(check, check.get("at"))
        return f"all({test} {' '.join(inner.loops)})" if inner.loops else f"({test})"

    def _test(self, check, at):
        kind = check["type"]
        if kind == "unique":
            raise NoTwin
        if kind == "count":
            counted = {"count": check["object"], "where": check["where"]}
            return f"{self._operand(counted, at)} <= {check['max']}"
        if check["field"] == "*":
            if kind == "unchanged":
                raise NoTwin
            return "changed(self)"
        named = check.get("object", "*")
        whose = _Writer(self.me if "*" in named else _entity(named), self.names)
        whose.loops = self.loops
        new = whose._operand(check["field"], at)
        if kind in ("changed", "unchanged", "monotonic", "transition"):
            return _step(check, whose._operand(check["field"], "before"), new)
        if kind == "exists":
            return f"{new} != None"
        if kind == "in":
            return f"{new} == None or {new} in {check['values']}"
        if kind == "range":
            bounds = [("min", "<"), ("max", ">")]
            beyond = [f"{new} {s} {self._value(check[k], at)}" for k, s in bounds if k in check]
            return f"not ({' or '.join(beyond)})"
        other = self._value(check["value"], at)
        return {
            "equals": f"{new} == {other}",
            "not_equals": f"{new} != {other}",
            "contains": f"{other} in {new}",
            "not_contains": f"{other} not in {new}",
        }[kind]

    def _value(self, value, at):
        return self._operand(value, at) if type(value) is dict else repr(value)

    def _operand(self, operand, at):
        if type(operand) is str:
            return "operation" if operand == "$operation" else self._path(self.me, operand, at)
        if type(operand) is int:
            return str(operand)
        if "object" in operand:
            return self._path(_entity(operand["object"]), operand["field"], at)
        if "field" in operand:
            return self._operand(operand["field"], at)
        if "size" in operand:
            return f"len({self._operand(operand['size'], at)})"
        if "count" in operand or "total" in operand:
            return _at(at, self._total(operand))
        sign, terms = (" + ", operand["sum"]) if "sum" in operand else (" * ", operand["product"])
        if "all." in str(terms):
            raise NoTwin
        return f"({sign.join(self._operand(term, at) for term in terms)})"

    def _total(self, operand):
        glob, sums = operand.get("count") or operand["over"], []
        for kind in "ab" if glob == "*" else glob[0]:
            member = _Writer(next(self.names), self.names)
            tests = [member.check(check) for check in listed(operand.get("where"))]
            if by := operand.get("by"):
                tests.append(f"{self.me} {'in' if by in MANY else '=='} {member.me}.{by}")
            amount = member._operand(operand.get("total", 1), None)
            clauses = [
                f"for {member.me} in {kind}",
                *(f"if {test}" for test in tests),
                *member.loops,
            ]
            sums.append(f"sum({amount} {' '.join(clauses)})")
        return f"({' + '.join(sums)})"

    def _path(self, start, path, at):
        """Each link is read in the earlier state, where `before(a.b)` would spare a new one."""
        *links, last = path.replace("$", "").split(".")
        for link in links:
            owner, start = start, _at(at, f"{start}.{link}")
            if link in MANY:
                member = next(self.names)
                members = start if link == links[0] else f"({start} if {owner} else [None])"
                self.loops.append(f"for {member} in {members}")
                start = member
        return _at(at, f"{start}.{last}")


def _entity(entity_id):
    return "{}['{}']".format(*entity_id.split(":"))


def _at(at, text):
    return f"before({text})" if at == "before" else text


def _step(check, old, new):
    # Through a link, a new entity's field has changed from null whatever `changed` says.
    moved = f"(changed({new}) and before(self) or {old} != {new})"
    if check["type"] == "changed":
        return moved
    if check["type"] == "unchanged":
        return f"{old} == {new}"
    if check["field"] == "tags":
        return f"all(tag in {new} for tag in {old})"
    if check["type"] == "monotonic":
        return f"{old} == None or {new} {'<=' if 'direction' in check else '>='} {old}"
    first = f"{new} == {check['initial']!r}" if "initial" in check else "True"
    moves = [f"{old} == {state!r} and {new} in {to}" for state, to in check["allowed"].items()]
    return f"not {moved} or {old} == None and {first} or {' or '.join(moves)}"
