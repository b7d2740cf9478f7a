"""A corpus's data file: its domain, its graded fields, its names and its phrases."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from canonlog.benchmark.accuracy.corpus.case import Brief
from canonlog.benchmark.accuracy.corpus.probes import Entities, probes_of
from canonlog.compiler import type_of
from canonlog.engine.store import scratch_world, take_snapshot
from canonlog.engine.text import load_domain, parse_yaml

STYLE = "Write it as a short chapter of about 120 words, in the past tense. Change nothing else."


@dataclass(frozen=True)
class Script:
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

    def brief(self, entities: Entities) -> Brief:
        domain, _ = load_domain(self.domain | {"entities": entities, "prose": STYLE})
        document = deepcopy(domain.document)
        for type_name, entity_type in document["types"].items():
            for name, field in entity_type.get("fields", {}).items():
                if f"{type_name}.{name}" not in self.graded:
                    field["reading"] = False
        with scratch_world(document) as ledger:
            cast = take_snapshot(ledger).entities
        probes = (
            probe
            for entity_id in entities
            for path, asked in self.graded.items()
            if type_of(entity_id) == path.partition(".")[0]
            for field in [domain.schema.require_field(entity_id, path.partition(".")[2])]
            for probe in probes_of(entity_id, field, cast, **asked)
        )
        rules = tuple(rule.words for rule in domain.rules if rule.words)
        return Brief(document, cast, self._notes(entities), rules, tuple(probes))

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
def script(name: str) -> Script:
    document, _ = parse_yaml((files(__package__) / f"{name}.yaml").read_text("utf-8"))
    return Script(**document)
