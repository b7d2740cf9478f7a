"""Tables with derived fields, datetimes and lists."""

from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.tables import attempt
from tests.support.shop import shop

TOTAL = {"type": "decimal", "derived": "sum(l.price for l in line if l.order == self)"}


@pytest.mark.parametrize("name", ["all.xlsx", "all.json"])
def test_an_export_imports_as_the_same_world(name, tmp_path):
    domain = shop({"order.total": TOTAL})
    with World.create(tmp_path / "a.db", domain) as old:
        old.export(tmp_path / name)
        with World.create(tmp_path / "b.db", domain | {"entities": {}}) as new:
            assert new.import_tables(tmp_path / name).ok
            assert dict(new.state("customer:*")) == dict(old.state("customer:*"))
            order = new.state()["order:1"]
            assert (order["placed"], float(order["total"])) == ("2026-02-28T16:00:00Z", 0.3)


@pytest.mark.parametrize(
    ("cell", "stored"),
    [
        ("2026-03-01 09:30", "2026-03-01T09:30:00Z"),
        ("2026-03-01T09:30:00.250-05:00", "2026-03-01T14:30:00.25Z"),
        ("2026-03-01", "2026-03-01T00:00:00Z"),
    ],
)
def test_a_datetime_in_a_cell(cell, stored, tmp_path):
    Path(file := tmp_path / "order.csv").write_text(f"id,placed\n7,{cell}\n")
    with World.create(tmp_path / "a.db", shop()) as world:
        assert world.import_tables(file).ok
        assert list(world.state("order:*", where=[f"placed>={stored}"])) == ["order:7"]
        assert world.state()["order:7"]["placed"] == stored


def test_a_sum_over_many_parts_is_derived_once_and_is_no_changed_row(tmp_path, monkeypatch):
    monkeypatch.setattr(attempt, "CELLS_PER_PAGE", 1)
    files = [tmp_path / f"{n}" / "line.csv" for n in (4, 5, 6)]
    for file in files:
        file.parent.mkdir()
        file.write_text(f"id,order,price\n{file.parent.name},2,10\n")
    with World.create(tmp_path / "a.db", shop({"order.total": TOTAL})) as world:
        report = world.import_tables(*files)
        assert (report.created, report.changed, report.unchanged) == (3, 0, 0)
        assert [step.new for step in world.why("order:2", "total")] == ["0", "30"]
        assert world.verify().ok
        world.undo()
        assert world.state()["order:2"]["total"] == "0"
