"""The arms by name."""

from collections.abc import Iterator
from contextlib import contextmanager

from canonlog.benchmark.accuracy.arms.arm import Answer, Arm, Kit
from canonlog.benchmark.accuracy.arms.logged import Logged
from canonlog.benchmark.accuracy.arms.recalling import Bare, NoStory, Rag
from canonlog.benchmark.accuracy.arms.retrieval import Ranker
from canonlog.benchmark.accuracy.arms.stateful import PromptOnly
from canonlog.benchmark.accuracy.corpus.probes import Entities, Probe
from canonlog.benchmark.accuracy.plan import ArmName
from canonlog.engine.play import DEFAULT_ATTEMPTS
from canonlog.engine.store import scratch_world


class NothingChanged(Arm):
    """A control with no model: it is told how things stood at the start, and says that."""

    def __init__(self, kit: Kit, opening: Entities) -> None:
        self._probes = kit.brief.probes
        self._state = opening

    def read(self, text: str) -> None:
        return

    def take_up(self, text: str, state: Entities) -> None:
        self._state = state

    def write(self, instruction: str) -> None:
        return

    def report(self) -> dict[Probe, Answer]:
        return {probe: Answer(probe.answer_in(self._state)) for probe in self._probes}


@contextmanager
def opened(name: ArmName, kit: Kit, ranker: Ranker, opening: Entities) -> Iterator[Arm]:
    match name:
        case "canonlog" | "no-bounce":
            with scratch_world(kit.brief.domain) as ledger:
                yield Logged(kit, ledger, DEFAULT_ATTEMPTS if name == "canonlog" else 1)
        case "prompt-only":
            yield PromptOnly(kit)
        case "rag":
            yield Rag(kit, ranker)
        case "bare":
            yield Bare(kit)
        case "no-story":
            yield NoStory(kit)
        case "nothing-changed":
            yield NothingChanged(kit, opening)
