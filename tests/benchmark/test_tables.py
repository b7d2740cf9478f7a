from canonlog.benchmark import tables


def test_each_measure_imports_every_row(monkeypatch):
    monkeypatch.setattr(tables, "_apart", tables._measured)
    result = tables.run(rows=50, large_rows=100, rounds=1)
    assert result["columns"] == 20
    assert result["with_four_rules"]["cpu_times_floor"] > 0
    assert result["large"]["rows"] == 100
