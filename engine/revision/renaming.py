"""Give an entity a new name, in every place from which a prompt could take the old one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler.diagnostics import Diagnostic
from canonlog.compiler.domain import Domain, bind_domain
from canonlog.compiler.ids import Glob, type_of
from canonlog.compiler.index import name_key
from canonlog.compiler.names import Resolver, names_of
from canonlog.compiler.schema import COMMON_FIELDS
from canonlog.compiler.state import State, all_entities
from canonlog.compiler.values import Value, members, nfc, show
from canonlog.engine.context.mentions import words
from canonlog.engine.errors import InputError
from canonlog.engine.log.ledger import Ledger, checked_text, checked_texts
from canonlog.engine.log.queries import as_input_error
from canonlog.engine.log.receipt import Receipt


@dataclass(frozen=True)
class Renamed(Receipt):
    """`rules` are the constraints that were reworded, by a second event."""

    rules: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"effect": self.effect.to_json(), "rules": self.rules}


class Respelling:
    """Puts a new name where old ones stand as whole words, unless they are part of another's."""

    def __init__(self, old: Iterable[str], new: str, others: Iterable[str] = ()) -> None:
        old = list(map(nfc, old))
        spared = {nfc(name) for name in (*others, new) if any(part in nfc(name) for part in old)}
        self._new = {name: new for name in old if name.strip()} | {name: name for name in spared}
        longest_first = sorted(self._new, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def __call__(self, value: Value) -> Value:
        if isinstance(value, list):
            return list(map(self, value))
        if not isinstance(value, str):
            return value
        respelled = self._pattern.sub(self._replacement, nfc(value))
        return value if respelled == nfc(value) else respelled

    def _replacement(self, found: re.Match[str]) -> str:
        is_whole = not any(_is_inside_a_word(found.string, edge) for edge in found.span())
        return self._new[found[0]] if is_whole else found[0]


def _is_inside_a_word(text: str, index: int) -> bool:
    sides = text[max(index - 1, 0) : index], text[index : index + 1]
    return all(map(words, sides)) and len(words("".join(sides))) == 1


def rename(
    ledger: Ledger,
    entity: str,
    name: str,
    by: str,
    *,
    aliases: Sequence[str] = (),
    only: bool = False,
    dry_run: bool = False,
) -> Renamed:
    """With `only`, mentions in other entities and in the words of rules are left as they are."""
    name, *aliases = map(_checked, [name, *checked_texts(aliases, "an alias")])
    with ledger.writer(dry_run=dry_run) as writer:
        _, domain, state = writer.view
        with as_input_error():
            entity_id = Resolver(state)(checked_text(entity, "the entity"))
        changes, outworn = _own_changes(state, entity_id, name, aliases)
        kin = all_entities(state, Glob(f"{type_of(entity_id)}:*"))
        others = [known for i, each in kin if i != entity_id for known in names_of(each)]
        respell = Respelling(() if only else outworn, name, others)
        transaction = {
            "operation": "rename",
            "state_changes": [*changes, *_mentions(state, entity_id, respell)],
        }
        receipt = writer.submit(
            _quoted(transaction, name) if domain.spec.require_quotes else transaction,
            checked_text(by, "by"),
            remarks=tuple(_namesakes(state, entity_id, name)),
        )
        reworded, rules = _reworded(domain, respell) if receipt.ok else (domain, ())
        if dry_run:
            return Renamed(**vars(replace(receipt, seq=None)), rules=rules)
        if rules:
            # Other words break no rule that was whole, and must not trip on one that was not.
            writer.evolve(reworded, by, allow_violations=True)
        writer.flush()
    return Renamed(**vars(receipt), rules=rules)


def _checked(name: str) -> str:
    if tidy := " ".join(checked_text(name, "the name").split()):
        return tidy
    raise InputError("a name cannot be empty")


def _own_changes(
    state: State, entity_id: str, name: str, added: Sequence[str]
) -> tuple[list[dict[str, Any]], list[str]]:
    """An alias that is a part of the old name, and not of the new, goes with the old name."""
    entity = state.entity(entity_id) or {}
    old, had = entity.get("name"), members(entity.get("aliases"))
    old_words, new_words = set(words(old or "")), set(words(name))
    parts = [a for a in had if (own := set(words(a))) <= old_words and not own <= new_words]
    aliases = list(dict.fromkeys([*(alias for alias in had if alias not in parts), *added]))
    changes = [_change(entity_id, "name", old, name)]
    if aliases != had:
        changes.append(_change(entity_id, "aliases", entity.get("aliases"), aliases))
    return changes, [known for known in (old, *parts) if known and known not in aliases]


def _mentions(state: State, renamed: str, respell: Respelling) -> Iterator[dict[str, Any]]:
    for entity_id, entity in all_entities(state):
        for field in ["definition"] if entity_id == renamed else COMMON_FIELDS:
            if (new := respell(old := entity.get(field))) != old:
                yield _change(entity_id, field, old, new)


def _change(entity_id: str, field: str, old: Value, new: Value) -> dict[str, Any]:
    return {"object": entity_id, "field": field, "from": old, "to": new}


def _quoted(transaction: dict[str, Any], name: str) -> dict[str, Any]:
    text = f"Renamed to {name}."
    changes = [change | {"quote": text} for change in transaction["state_changes"]]
    return transaction | {"text": text, "state_changes": changes}


def _namesakes(state: State, entity_id: str, name: str) -> Iterator[Diagnostic]:
    if others := [other for other in state.find(name_key(name)) if other != entity_id]:
        message = f"{show(name)} also names {show(others)}"
        help = "transactions will need the ID to tell them apart"
        yield Diagnostic("ambiguous-object", message, "", "warning", entity_id, "name", help=help)


def _reworded(domain: Domain, respell: Respelling) -> tuple[Domain, tuple[str, ...]]:
    wording = {r.id: new for r in domain.rules if (new := respell(r.words)) != r.words}
    if not wording:
        return domain, ()
    constraints = [
        each | {"rule": wording[each["id"]]} if each["id"] in wording else each
        for each in domain.document["constraints"]
    ]
    return bind_domain(domain.document | {"constraints": constraints}), tuple(wording)
