from pathlib import Path

import pytest

from canonlog import World


def write(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


class Shop:
    """A world in w.db, and short ways to fill and read it."""

    def __init__(self, cli):
        self.cli = cli

    write = staticmethod(write)

    def create(self, constraints=(), **types):
        """Each type maps its fields to a kind, or to a whole spec."""
        specs = {
            name: {"fields": {k: self._spec(spec) for k, spec in fields.items()}}
            for name, fields in types.items()
        }
        World.create("w.db", {"types": specs, "constraints": list(constraints)}).close()

    def load(self, content, *flags, name="items.csv", encoding="utf-8"):
        return self.cli("import", "w.db", write(name, content, encoding), *flags, "--json")

    def state(self, *arguments):
        return self.cli("state", "w.db", *arguments, "--json").json["entities"]

    def column(self, name):
        return [entity.get(name) for entity in self.state().values()]

    def seq(self):
        return self.cli("state", "w.db", "--count", "--json").json["seq"]

    @staticmethod
    def errors(run):
        found = [d for d in run.json["diagnostics"] if d["severity"] == "error"]
        return [(d["code"], d.get("line")) for d in found]

    @staticmethod
    def said(run):
        parts = (f"{d['message']} {d.get('help')}" for d in run.json["diagnostics"])
        return "\n".join([run.json.get("error", ""), *parts])

    @staticmethod
    def _spec(spec):
        return {"type": spec, "nullable": True} if isinstance(spec, str) else spec


@pytest.fixture
def shop(cli):
    return Shop(cli)


@pytest.fixture
def small_pages(monkeypatch):
    """So that a few rows make several events."""
    for module in ("table", "attempt"):
        monkeypatch.setattr(f"canonlog.engine.tables.{module}.CELLS_PER_PAGE", 4)
    monkeypatch.setattr("canonlog.compiler.bulk_load._JUDGED_AT_ONCE", 2)
