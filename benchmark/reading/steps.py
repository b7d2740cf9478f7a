"""Do each step of a benchmark once, count its calls, and keep what came of it in a folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from canonlog.benchmark.recording import LoggingModel, ReplayableModel, tokens_used
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model
from canonlog.engine.reading import NOT_READ
from canonlog.engine.text import dump_json, new_file, read_text
from canonlog.world import World

Result: TypeAlias = dict[str, Any]

WORLD_FILE = "world.db"
_RESULT_FILE, _REPLIES_FILE = "result.json", "replies.jsonl"


class MeasuredWorld(World):
    """A world that calls the model that it is handed, so that a benchmark sees every call."""

    reader: Model

    def _model(self, name: str | None, base_url: str | None, timeout: float | None) -> Model:
        return self.reader


def new_world(folder: Path, model: Model) -> MeasuredWorld:
    """Create a story's world, in place of any that an interrupted step left."""
    for file in folder.glob(f"{WORLD_FILE}*"):
        file.unlink()
    world = MeasuredWorld.create(folder / WORLD_FILE, "narrative")
    world.reader = model
    return world


def result_of(folder: Path) -> Result | None:
    """Give what came of a step, or None if it is not done."""
    file = folder / _RESULT_FILE
    return json.loads(read_text(file)) if file.exists() else None


def run_step(folder: Path, model: Model, work: Callable[[Model], Result]) -> Result:
    """Do a step and keep its result. One that was interrupted gets its replies again unasked."""
    make_folder(folder)
    logged = LoggingModel(ReplayableModel(model, folder / _REPLIES_FILE))
    result = work(logged) | {"model": model.name} | usage_of(logged)
    with new_file(folder / _RESULT_FILE, force=True) as stream:
        stream.write(dump_json(result, indent=True))
    return result


def usage_of(logged: LoggingModel) -> dict[str, int]:
    """Count calls and tokens, read and written together, as the endpoint counted them."""
    sizes = [sum(tokens_used(request, reply)) for request, reply in logged.calls]
    return {"calls": len(sizes), "tokens": sum(sizes), "largest_call": max(sizes, default=0)}


def reading_cost(readings: list[Result]) -> dict[str, float]:
    """Sum up what it took to ingest some texts, each with its `words`."""
    thousands = sum(each["words"] for each in readings) / 1000
    return {
        "calls_per_1000_words": round(sum(each["calls"] for each in readings) / thousands, 2),
        "tokens_per_1000_words": round(sum(each["tokens"] for each in readings) / thousands),
        "largest_call": max(each["largest_call"] for each in readings),
        "sections_not_read": sum(each["not_read"] for each in readings),
    }


def read_into(world: World, file: Path) -> Result:
    """Ingest a text without checking it against itself."""
    found = world.ingest(file, check=False).diagnostics
    not_read = sum(each.code == NOT_READ for each in found)
    return {"words": len(read_text(file).split()), "not_read": not_read}


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, unless it is there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
