"""The story corpus: things that change hands, coins that are never totalled, and secrets."""

from collections.abc import Iterator

from canonlog.benchmark.accuracy.cases import Entities
from canonlog.benchmark.accuracy.events import (
    CorpusEvent,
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
from canonlog.compiler import members

_FEWEST_LIVING = 3
_LARGEST_PAYMENT = 6


def _cast(size: int) -> Entities:
    names, few = script("story").names, max(size // 3, 1)
    things = pairs(names["materials"], names["things"], size)
    places = pairs(names["quarters"], names["places"], size)
    return (
        of_type("char", people(names, size))
        | of_type("obj", ({"name": f"the {kind} {thing}"} for kind, thing in things))
        | of_type("loc", ({"name": f"the {kind} {place}"} for kind, place in places))
        | of_type("fact", ({"name": name} for name in list(names["said_as"])[:few]))
        | of_type("thread", ({"name": name} for name in names["threads"][:few]))
    )


def _opening(draw: Picker) -> Iterator[CorpusEvent]:
    for person in draw.all("char"):
        place = draw.one("loc")
        yield CorpusEvent("is_at", {"a": person, "p": place}, [change(person, "location", place)])
    for thing in draw.all("obj"):
        person = draw.one("char")
        yield CorpusEvent("has", {"a": person, "o": thing}, [change(thing, "holder", person)])
    for fact in draw.all("fact"):
        person = draw.one("char")
        learned = change(person, "knows", fact, "append")
        yield CorpusEvent("knows", {"a": person, "f": fact}, [learned])
    for thread in draw.all("thread"):
        yield CorpusEvent("planted", {"t": thread})


def _someone(draw: Picker, but: str | None = None) -> str:
    return draw.one("char", lambda person: person["alive"], but=but)


def _companion(draw: Picker, person: str) -> str:
    here = draw.state[person]["location"]
    return draw.one("char", lambda other: other["alive"] and other["location"] == here, but=person)


def _held(draw: Picker) -> tuple[str, str]:
    thing = draw.one("obj", lambda thing: thing.get("holder"))
    return thing, draw.state[thing]["holder"]


def _go(draw: Picker) -> CorpusEvent:
    """Often to where others are, since little can happen between people who never meet."""
    person = _someone(draw)
    place = draw.among([draw.one("loc"), draw.state[_someone(draw)]["location"]])
    if place == draw.state[person]["location"]:
        raise NoCandidate
    return CorpusEvent("go", {"a": person, "p": place}, [change(person, "location", place)])


def _give(draw: Picker) -> CorpusEvent:
    thing, giver = _held(draw)
    taker = _companion(draw, giver)
    roles = {"a": giver, "b": taker, "o": thing}
    return CorpusEvent("give", roles, [change(thing, "holder", taker)])


def _drop(draw: Picker) -> CorpusEvent:
    thing, holder = _held(draw)
    left = change(thing, "left_at", draw.state[holder]["location"])
    return CorpusEvent("drop", {"a": holder, "o": thing}, [change(thing, "holder", None), left])


def _find(draw: Picker) -> CorpusEvent:
    person = _someone(draw)
    thing = draw.one("obj", lambda thing: thing.get("left_at") == draw.state[person]["location"])
    changes = [change(thing, "holder", person), change(thing, "left_at", None)]
    return CorpusEvent("find", {"a": person, "o": thing}, changes)


def _pay(draw: Picker) -> CorpusEvent:
    payer, coins = _someone(draw), draw.chance.randint(2, _LARGEST_PAYMENT)
    payee = _companion(draw, payer)
    changes = [change(payer, "coins", -coins, "add"), change(payee, "coins", coins, "add")]
    return CorpusEvent("pay", {"a": payer, "b": payee, "n": coins}, changes)


def _tell(draw: Picker) -> CorpusEvent:
    teller = _someone(draw)
    hearer = _companion(draw, teller)
    known, heard = (members(draw.state[person].get("knows")) for person in (teller, hearer))
    fact = draw.among([fact for fact in known if fact not in heard])
    roles = {"a": teller, "b": hearer, "f": fact}
    return CorpusEvent("tell", roles, [change(hearer, "knows", fact, "append")])


def _advance(draw: Picker) -> CorpusEvent:
    thread = draw.one("thread", lambda thread: thread["status"] in ("planted", "developing"))
    is_fresh = draw.state[thread]["status"] == "planted"
    status = draw.among(["resolved", "abandoned", *["developing"] * (3 * is_fresh)])
    roles = {"a": _someone(draw), "t": thread}
    return CorpusEvent(status, roles, [change(thread, "status", status)])


def _die(draw: Picker) -> CorpusEvent:
    """Never with a thing in hand, which prose would leave in doubt."""
    person = _someone(draw)
    is_laden = draw.all("obj", lambda thing: thing.get("holder") == person)
    if is_laden or len(draw.all("char", lambda other: other["alive"])) <= _FEWEST_LIVING:
        raise NoCandidate
    return CorpusEvent("die", {"a": person}, [change(person, "alive", False)])


def _recall(draw: Picker) -> CorpusEvent:
    thing, holder = _held(draw)
    return CorpusEvent("recall", {"a": _someone(draw, but=holder), "o": thing})


def _scenery(draw: Picker) -> CorpusEvent:
    return CorpusEvent("scenery", {"a": _someone(draw), "o": draw.one("obj"), "p": draw.one("loc")})


STORY = Scenario(
    "story",
    _cast,
    _opening,
    common={_go: 7, _give: 6, _pay: 3, _drop: 1, _find: 2},
    rare={_tell: 0.6, _advance: 0.5, _die: 0.2},
    decoys=[
        decoy_of(_give, "refuse"),
        decoy_of(_go, "plan"),
        decoy_of(_pay, "refuse_coins"),
        decoy_of(_tell, "withhold"),
        _recall,
    ],
    scenery=_scenery,
    goals=[_give, _tell, _pay, _advance, _go],
)
