"""Give an entity a new name, in every place from which a prompt could take the old one."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import (
    COMMON_FIELDS,
    LISTED_BY_ID,
    Diagnostic,
    Domain,
    Glob,
    Resolver,
    State,
    Value,
    all_entities,
    bind_domain,
    members,
    name_key,
    names_of,
    nfc,
    show,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.store.branches import note_step
from canonlog.engine.store.ledger import Ledger, checked_text, checked_texts
from canonlog.engine.store.queries import as_input_error
from canonlog.engine.store.writer import Receipt
from canonlog.engine.text import words

# Before one word of a name, these may make it another's: "the Yan river", "old Mr Shen".
_QUALIFIED = re.compile(r"\b(?:the|an?|mrs?|ms|miss|dr|sir|lady|lord|aunt|uncle)\.? \Z", re.I)
_ARTICLE = re.compile(r"\A[a-z]+ (?=[^\Wa-z])")


class Respelling:
    """Puts new names where old ones stand as whole words, unless they are part of another's."""

    def __init__(
        self,
        new_for: Mapping[str, str],
        others: Iterable[str] = (),
        common: Container[str] = (),
        parts: Container[str] = (),
    ) -> None:
        """A name that is a `common` word too, such as Will, is left where a sentence starts.

        One of the `parts` of a name is left after an article or a title.
        """
        self._common, self._parts = common, parts
        self._new = {nfc(old): new for old, new in new_for.items() if old.strip()}
        names = map(nfc, (*others, *new_for.values()))
        self._new |= {name: name for name in names if any(old in name for old in self._new)}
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
        is_doubtful = found[0].lower() in self._common and _starts_a_sentence(found)
        before = found.string[max(found.start() - 8, 0) : found.start()]
        is_doubtful |= found[0] in self._parts and bool(_QUALIFIED.search(before))
        return self._new[found[0]] if is_whole and not is_doubtful else found[0]


def _starts_a_sentence(found: re.Match[str]) -> bool:
    return found.string[: found.start()].rstrip(" ")[-1:] in '.!?…:\n"“‘«—'


def _is_inside_a_word(text: str, index: int) -> bool:
    sides = text[max(index - 1, 0) : index], text[index : index + 1]
    return all(map(words, sides)) and len(words("".join(sides))) == 1


@dataclass(frozen=True)
class Renamed(Receipt):
    """The receipt of a rename.

    `rules` are the constraints, triggers and actions that were reworded, by a second event. A book
    goes on from a new `branch`, and `beats` are those whose prose has the new name. Those that are
    `unsure` still have a word of the old one.
    """

    rules: tuple[str, ...] = ()
    branch: str | None = None
    beats: tuple[str, ...] = ()
    unsure: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        more = {key: getattr(self, key) for key in ("rules", "branch", "beats", "unsure")}
        return super().to_json() | {"effect": self.effect.to_json(), **more}


class Renaming:
    """A rename, worked out from one state. It can be carried out on an earlier one too."""

    def __init__(
        self,
        state: State,
        entity: str,
        name: str,
        aliases: Sequence[str] = (),
        *,
        only: bool = False,
    ) -> None:
        self._name, *self._added = map(_checked, [name, *checked_texts(aliases, "an alias")])
        with as_input_error():
            self._id = Resolver(state)(checked_text(entity, "the entity"))
        own = state.entity(self._id) or {}
        self._old, had = own.get("name") or "", members(own.get("aliases"))
        # An alias that is a part of the old name, and not of the new, goes with the old name.
        old, new = set(words(self._old)), set(words(self._name))
        self._parts = [a for a in had if (part := set(words(a))) <= old and not part <= new]
        self._kept = [*(alias for alias in had if alias not in self._parts), *self._added]
        kin = all_entities(state, Glob(f"{type_of(self._id)}:*"))
        self._others = [known for i, each in kin if i != self._id for known in names_of(each)]
        outworn = () if only else (n for n in (self._old, *self._parts) if n not in self._kept)
        self._new_for = dict.fromkeys(outworn, self._name)
        taken = {word for name in (*self._others, *self._kept, self._name) for word in name.split()}
        self._outworn_words = {w for w in self._old.split() if w.istitle() and w not in taken}
        self.respell = Respelling(self._new_for, self._others)

    def of(self, entity_id: str, entity: Mapping[str, Value]) -> dict[str, Value]:
        """Give the fields of an entity that change, with their new values."""
        new = {field: self.respell(entity.get(field)) for field in COMMON_FIELDS}
        if entity_id == self._id:
            had = members(entity.get("aliases"))
            aliases = list(dict.fromkeys([*(a for a in had if a not in self._parts), *self._added]))
            new |= {
                "name": self._name,
                "aliases": entity.get("aliases") if aliases == had else aliases,
            }
        return {field: value for field, value in new.items() if value != entity.get(field)}

    def transaction(self, state: State) -> dict[str, Any]:
        """Give the transaction that renames the entity and its mentions in a state."""
        entities = sorted(all_entities(state), key=lambda pair: pair[0] != self._id)
        changes = [
            {"object": entity_id, "field": field, "from": entity.get(field), "to": value}
            for entity_id, entity in entities
            for field, value in self.of(entity_id, entity).items()
        ]
        return {"operation": "rename", "state_changes": changes}

    def in_prose(self, state: State, texts: Sequence[str]) -> tuple[Respelling, Respelling]:
        """Give a respelling for plans and one for prose, which also use one word of a name.

        Such a word is spared if a namesake has it, or the prose has it in lower case too.
        """
        old, new = self._old.split(), self._name.split()
        common = {word for text in texts for word in re.findall(r"\w+", text)}
        pairs = zip(old, new if len(old) == len(new) else [self._name] * len(old), strict=True)
        alone = {a: b for a, b in pairs if a in self._outworn_words and a.lower() not in common}
        lower = {a: b for a, b in self._new_for.items() if a[:1].islower()}
        opening = {a[0].upper() + a[1:]: b[0].upper() + b[1:] for a, b in lower.items()}
        names = (
            name for i, each in all_entities(state) if i != self._id for name in names_of(each)
        )
        spared = [_ARTICLE.sub("", name) for name in names if self.respell(name) == name]
        new_for = opening | self._new_for | alone
        # A name that is shouted, or in a heading. One of two letters may be an abbreviation.
        new_for = {a.upper(): b.upper() for a, b in new_for.items() if len(a) > 2} | new_for
        spared += [name.upper() for name in spared]
        parts = {form for word in alone if len(old) > 1 for form in (word, word.upper())}
        return Respelling(new_for, spared, (), parts), Respelling(new_for, spared, common, parts)

    def lingers_in(self, text: str) -> bool:
        """Whether a text still has a word that only the old name had."""
        outworn = {form for word in self._outworn_words for form in (word, word.upper())}
        return not outworn.isdisjoint(re.findall(r"\w+", text))

    def carry_out(self, ledger: Ledger, by: str, *, dry_run: bool = False) -> Renamed:
        """Commit the rename, and then the rules that it rewords."""
        with ledger.writer(dry_run=dry_run) as writer:
            seq, domain, state = writer.view
            transaction, receipt = self.transaction(state), Receipt(True, seq)
            # A derived mention follows by itself. A derived name is for the compiler to refuse.
            transaction["state_changes"] = [
                c
                for c in transaction["state_changes"]
                if c["object"] == self._id or not domain.schema.is_derived(c["object"], c["field"])
            ]
            if transaction["state_changes"]:
                receipt = writer.submit(
                    _quoted(transaction, self._name) if domain.spec.require_quotes else transaction,
                    checked_text(by, "by"),
                    remarks=tuple(_namesakes(state, self._id, self._name)),
                )
            reworded, rules = _reworded(domain, self.respell) if receipt.ok else (domain, ())
            if dry_run:
                return Renamed(**vars(replace(receipt, seq=None)), rules=rules)
            if rules:
                # Other words break no rule that was whole, and must not trip on one that was not.
                writer.evolve(reworded, by, allow_violations=True)
            writer.flush()
        return Renamed(**vars(receipt), rules=rules)


def rename_entity(
    ledger: Ledger,
    entity: str,
    name: str,
    by: str,
    *,
    aliases: Sequence[str] = (),
    only: bool = False,
    dry_run: bool = False,
) -> Renamed:
    """Rename an entity wherever it is mentioned, as one step for `undo`.

    With `only`, mentions in other entities and in the words of rules are left as they are.
    """
    with ledger.store.reading() if dry_run else ledger.store.writing():
        with ledger.view() as view:
            renaming = Renaming(view.state, entity, name, aliases, only=only)
        done = renaming.carry_out(ledger, by, dry_run=dry_run)
        if done.ok and not dry_run:
            note_step(ledger, view.seq, ledger, f"the rename of {entity} to {name}")
    return done


def _checked(name: str) -> str:
    if tidy := " ".join(checked_text(name, "the name").split()):
        return tidy
    raise InputError("a name cannot be empty")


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
    document, names = deepcopy(domain.document), []
    for name, part, key in _wordings(document):
        if (new := respell(part.get(key))) != part.get(key):
            part[key] = new
            names.append(name)
    return (bind_domain(document), tuple(dict.fromkeys(names))) if names else (domain, ())


def _wordings(document: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Where rules and actions are put in words: whose they are, the mapping, and the key in it."""
    for listed in LISTED_BY_ID:
        yield from ((rule["id"], rule, "rule") for rule in document.get(listed) or ())
    for name, action in (document.get("actions") or {}).items():
        parts = action, *(action.get("params") or {}).values()
        yield from ((name, part, "description") for part in parts)
