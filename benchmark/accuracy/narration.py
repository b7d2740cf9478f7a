"""Read a corpus's YAML file, and tell events in its phrases.

In a phrase, [one|other] is a choice, {a} is a role by any of its names, and {a.he}, {a.him} and
{a.his} are its pronouns.
"""

import re
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

from canonlog import World
from canonlog.benchmark.accuracy.cases import CaseBrief, Entities, probes_of
from canonlog.benchmark.accuracy.events import CorpusEvent
from canonlog.compiler import Entity, type_of
from canonlog.engine.text import load_domain, parse_yaml

_PROSE_STYLE = (
    "Write it as a short chapter of about 120 words, in the past tense. Change nothing else."
)

_CHOICE = re.compile(r"\[([^][]*)]")
_SENTENCE_START = re.compile(r'(?:^"?|[.!?] "?)[a-z]')
_DEAL = ("order", "opportunity")
_PRONOUNS = {"he": ("he", "him", "his"), "she": ("she", "her", "her")}
_NUMBERS = dict(enumerate(["two", "three", "four", "five", "six", "seven", "eight"], start=2))


@dataclass(frozen=True)
class CorpusScript:
    """A corpus's YAML file: its domain, graded fields, names and phrases."""

    domain: dict[str, Any]
    notes: str
    # By TYPE.FIELD: the `question`, and the `blank` answer if null can be true.
    graded: dict[str, dict[str, str]]
    # What the cast of each type is called in the notes.
    headings: dict[str, str]
    names: dict[str, Any]
    # By kind of event: the ways to tell it.
    phrases: dict[str, list[str]]
    # By kind of event: its `instruction`, its `question`, and the kind that only looks like it.
    goals: dict[str, dict[str, str]]

    def brief(self, entities: Entities) -> CaseBrief:
        """Make what every arm is told about a cast."""
        domain, _ = load_domain(self.domain | {"entities": entities, "prose": _PROSE_STYLE})
        document = deepcopy(domain.document)
        for type_name, entity_type in document["types"].items():
            for name, field in entity_type.get("fields", {}).items():
                if f"{type_name}.{name}" not in self.graded:
                    field["reading"] = False
        with World.scratch(document) as world:
            cast = dict(world.state())
        probes = (
            probe
            for entity_id in entities
            for path, asked in self.graded.items()
            if type_of(entity_id) == path.partition(".")[0]
            for field in [domain.schema.require_field(entity_id, path.partition(".")[2])]
            for probe in probes_of(entity_id, field, cast, **asked)
        )
        rules = tuple(rule.words for rule in domain.rules if rule.words)
        return CaseBrief(document, cast, self._notes(entities), rules, tuple(probes))

    def _notes(self, entities: Entities) -> str:
        lines = []
        for type_name, heading in self.headings.items():
            names = [
                entity["name"] + (f" ({entity['pronouns']})" if "pronouns" in entity else "")
                for entity_id, entity in entities.items()
                if type_of(entity_id) == type_name
            ]
            lines += [f"{heading}: {'; '.join(names)}."] if names else []
        return "\n".join([*lines, self.notes])


@cache
def script(name: str) -> CorpusScript:
    """Load the YAML file of the corpus `story` or `sales`."""
    document, _ = parse_yaml((files(__package__) / f"{name}.yaml").read_text("utf-8"))
    return CorpusScript(**document)


@dataclass(frozen=True)
class _Role:
    name: str
    he: str = "it"
    him: str = "it"
    his: str = "its"

    def __str__(self) -> str:
        return self.name


class Narrator:
    """Tells events in varied words."""

    def __init__(self, script: CorpusScript, cast: Entities, chance: Random) -> None:
        self._phrases = script.phrases
        self._cast = cast
        self._chance = chance
        said_as = script.names.get("said_as", {})
        forms = {
            i: [entity["name"], *said_as.get(entity["name"], _short_forms(i, entity))]
            for i, entity in cast.items()
            if "name" in entity
        }
        bearers = Counter(form for own in forms.values() for form in set(own))
        self._forms = {i: [f for f in own if bearers[f] == 1] for i, own in forms.items()}

    def tell(self, event: CorpusEvent) -> str:
        """Tell an event in a random phrase, with random forms of the names."""
        phrase = self._chance.choice(self._phrases[event.kind])
        phrase = _CHOICE.sub(lambda choice: self._chance.choice(choice[1].split("|")), phrase)
        return _filled(phrase, {role: self._role(who) for role, who in event.roles.items()})

    def plainly(self, phrase: str, event: CorpusEvent) -> str:
        """Fill a phrase with full names."""
        roles = event.roles.items()
        names = {r: self._cast[who]["name"] if isinstance(who, str) else who for r, who in roles}
        return _filled(phrase, {role: _Role(str(name)) for role, name in names.items()})

    def _role(self, who: str | int) -> _Role:
        if isinstance(who, int):
            return _Role(_NUMBERS.get(who, f"{who:,}"))
        pronouns = _PRONOUNS.get(self._cast[who].get("pronouns", ""), ())
        return _Role(self._chance.choice(self._forms[who]), *pronouns)


def _short_forms(entity_id: str, entity: Entity) -> list[str]:
    words = entity["name"].split()
    if "pronouns" in entity:
        return [words[0], words[0], words[-1]]
    if type_of(entity_id) in ("obj", "loc"):
        return [f"the {words[-1]}"]
    return [f"the {alias} {noun}" for alias in entity.get("aliases", ()) for noun in _DEAL]


def _filled(phrase: str, roles: dict[str, _Role]) -> str:
    return _SENTENCE_START.sub(lambda start: start[0].upper(), phrase.format_map(roles))
