from pathlib import Path

from canonlog.benchmark.book.full_size import write_book
from canonlog.benchmark.book.simulation import MODEL, Simulation, serving


def test_a_prepared_plan_is_written_through_an_endpoint_that_spoils_replies():
    simulation = Simulation(spoilt_share=0.35)
    with serving(simulation) as url:
        result = write_book(Path("b.db"), 3600, attempts=20, model=MODEL, base_url=url)
        assert write_book(Path("b.db"), 3600, model=MODEL, base_url=url) == result
    assert (result["words"], result["beats"]) == (3600, {"completed": 4})
    assert result["calls"] == simulation.calls
    assert result["largest_call"] == simulation.largest_call
    assert simulation.spoilt > 0
