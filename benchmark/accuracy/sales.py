"""The sales corpus: a team's notes, in which deals change hands, grow, shrink and close."""

from collections.abc import Iterator

from canonlog.benchmark.accuracy.cases import Entities
from canonlog.benchmark.accuracy.events import (
    CorpusEvent,
    EventMaker,
    NoCandidate,
    Picker,
    Scenario,
    change,
    decoy_of,
    of_type,
    pairs,
    people,
)
from canonlog.benchmark.accuracy.narration import script

_OPEN = ("Prospecting", "Engaging")
_FEWEST_OPEN = 2
_LARGEST_STEP = 8


def _cast(size: int) -> Entities:
    names = script("sales").names
    buyers = (" ".join(pair) for pair in pairs(names["firms"], names["trades"], size + size // 2))
    deals = ({"name": f"the {buyer} deal", "aliases": [buyer]} for buyer in buyers)
    return of_type("agent", people(names, size)) | of_type("deal", deals)


def _opening(draw: Picker) -> Iterator[CorpusEvent]:
    for deal in draw.all("deal"):
        agent = draw.one("agent")
        yield CorpusEvent("owns", {"a": agent, "d": deal}, [change(deal, "agent", agent)])


def _deal(draw: Picker, *stages: str) -> tuple[str, dict[str, str | int]]:
    deal = draw.one("deal", lambda deal: deal["stage"] in (stages or _OPEN))
    return deal, {"d": deal, "a": draw.state[deal]["agent"]}


def _reassign(draw: Picker) -> CorpusEvent:
    deal, roles = _deal(draw)
    agent = draw.one("agent", but=roles["a"])
    return CorpusEvent("reassign", roles | {"b": agent}, [change(deal, "agent", agent)])


def _resize(draw: Picker) -> CorpusEvent:
    deal, roles = _deal(draw)
    kind, sign = draw.among([("grow", 1), ("shrink", -1)])
    units = draw.chance.randint(2, _LARGEST_STEP)
    return CorpusEvent(kind, roles | {"n": units}, [change(deal, "units", sign * units, "add")])


def _engage(draw: Picker) -> CorpusEvent:
    deal, roles = _deal(draw, "Prospecting")
    return CorpusEvent("engage", roles, [change(deal, "stage", "Engaging")])


def _win(draw: Picker) -> CorpusEvent:
    deal, roles = _deal(draw, "Engaging")
    value = draw.chance.randrange(1000, 10_000, 50)
    changes = [change(deal, "close_value", str(value)), change(deal, "stage", "Won")]
    return CorpusEvent("win", roles | {"n": value}, changes)


def _lose(draw: Picker) -> CorpusEvent:
    deal, roles = _deal(draw)
    return CorpusEvent("lose", roles, [change(deal, "stage", "Lost")])


def _sparing(close: EventMaker) -> EventMaker:
    """Some deals always stay open, so that there is something left to change."""

    def maker(draw: Picker) -> CorpusEvent:
        if len(draw.all("deal", lambda deal: deal["stage"] in _OPEN)) <= _FEWEST_OPEN:
            raise NoCandidate
        return close(draw)

    return maker


def _scenery(draw: Picker) -> CorpusEvent:
    return CorpusEvent("scenery", {"a": draw.one("agent"), "d": draw.one("deal")})


SALES = Scenario(
    "sales",
    _cast,
    _opening,
    common={_reassign: 1, _resize: 1},
    rare={_engage: 2.5, _sparing(_win): 1.5, _sparing(_lose): 0.5},
    decoys=[decoy_of(_reassign, "refuse"), decoy_of(_resize, "ask_size"), decoy_of(_win, "hope")],
    scenery=_scenery,
    goals=[_reassign, _resize, _engage, _win, _lose],
)
