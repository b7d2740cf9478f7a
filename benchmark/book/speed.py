"""Time whole books, from premise to last beat, against the simulated endpoint."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from canonlog.benchmark.book.simulation import MODEL, Simulation, serving
from canonlog.benchmark.timing import in_new_process, peak_megabytes
from canonlog.engine.book import BookState, RunOptions, run_book, start_book_in
from canonlog.engine.llm import Settings, connect
from canonlog.engine.store import open_world

_LABEL = "a simulated endpoint on loopback: these figures say nothing of any model"

_SPOILT_SHARE = 0.2
# With a fifth of all replies spoilt, three attempts would leave a node or two failed.
_ATTEMPTS = 12
_OWN_ENTITIES = 500


def run(
    words: int = 100_000,
    large_words: int = 1_000_000,
    seconds_per_token: float = 0.0005,
    report: Callable[[str], None] = lambda message: None,
) -> dict[str, Any]:
    """Measure the speed-up of 8 workers, and the cost of size. It takes about six minutes."""

    def trial(
        words: int, workers: int, delay: float = 0, spoilt: float = 0, entities: int = 0
    ) -> dict[str, Any]:
        report(f"{words:,} words, {workers} at a time, {spoilt:.0%} of replies spoilt")
        simulation = Simulation(delay, spoilt)
        with tempfile.TemporaryDirectory() as folder, serving(simulation) as url:
            figures = in_new_process(_write, Path(folder, "book.db"), url, words, workers, entities)
        return figures | {k: v for k, v in vars(simulation).items() if not k.startswith("_")}

    def speedup(spoilt: float) -> dict[str, Any]:
        one, eight = (trial(words, workers, seconds_per_token, spoilt) for workers in (1, 8))
        return {"speedup": round(one["seconds"] / eight["seconds"], 2), "one": one, "eight": eight}

    result = {"label": _LABEL, "clean": speedup(0), "bounced": speedup(_SPOILT_SHARE)}
    small = trial(words, 8, spoilt=_SPOILT_SHARE)
    large = trial(large_words, 8, spoilt=_SPOILT_SHARE, entities=_OWN_ENTITIES)
    ratio = round(large["cpu_ms_per_beat"] / small["cpu_ms_per_beat"], 2)
    return result | {"scale": {"cpu_per_beat_ratio": ratio, "small": small, "large": large}}


def _write(path: Path, url: str, words: int, workers: int, entities: int) -> dict[str, Any]:
    """Connecting, with its imports, is over before the clocks start."""
    kinds = ["char", "char", "loc", "obj", "fact"]
    cast = {
        f"{kinds[n % len(kinds)]}:own-{n}": {"name": f"Own {n}", "definition": "Of the world. " * 8}
        for n in range(entities)
    }
    brief = {"premise": "A simulated book.", "words": words}
    start_book_in(path, brief, {"extends": "narrative", "entities": cast}, None)
    with open_world(path) as ledger, connect(Settings(MODEL, url)) as client:
        wall, cpu = time.perf_counter(), time.process_time()
        outcome = run_book(ledger, RunOptions(workers, _ATTEMPTS), model=client)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        book = BookState(ledger)
    if not outcome.ok:
        raise RuntimeError(f"the simulated book was not finished: {outcome.to_json()}")
    return {
        "words": outcome.words,
        "beats": len(book.scenes),
        "entities": len(book.timeline.entities_at()),
        "seconds": round(wall, 2),
        "cpu_ms_per_beat": round(1000 * cpu / len(book.scenes), 2),
        "peak_mb": peak_megabytes(),
    }
