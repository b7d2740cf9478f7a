"""Tell an event in one of many ways.

In a phrase, [one|other] is a choice, {a} is a role by any of its names, and {a.he}, {a.him} and
{a.his} are its pronouns.
"""

import re
from collections import Counter
from dataclasses import dataclass
from random import Random

from canonlog.benchmark.accuracy.corpus.probes import Entities
from canonlog.benchmark.accuracy.corpus.script import Script
from canonlog.benchmark.accuracy.corpus.timeline import Event
from canonlog.compiler import Entity, type_of

_CHOICE = re.compile(r"\[([^][]*)]")
_SENTENCE_START = re.compile(r'(?:^"?|[.!?] "?)[a-z]')
_DEAL = ("order", "opportunity")
_PRONOUNS = {"he": ("he", "him", "his"), "she": ("she", "her", "her")}
_NUMBERS = dict(enumerate(["two", "three", "four", "five", "six", "seven", "eight"], start=2))


@dataclass(frozen=True)
class _Role:
    name: str
    he: str = "it"
    him: str = "it"
    his: str = "its"

    def __str__(self) -> str:
        return self.name


class Teller:
    def __init__(self, script: Script, cast: Entities, chance: Random) -> None:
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

    def tell(self, event: Event) -> str:
        phrase = self._chance.choice(self._phrases[event.kind])
        phrase = _CHOICE.sub(lambda choice: self._chance.choice(choice[1].split("|")), phrase)
        return _filled(phrase, {role: self._role(who) for role, who in event.roles.items()})

    def plainly(self, phrase: str, event: Event) -> str:
        """With whole names."""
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
