"""A turn of a game. The referee, the narrator and the reader here are a scripted endpoint."""

import json
from pathlib import Path

import pytest

from canonlog import InputError, ModelError, World
from canonlog.benchmark.play import simulated_game
from canonlog.engine.store import Event
from tests.support.endpoint import error

WREN, MARTA = "char:wren", "char:marta"
NOTHING_READ = {"cast": [], "details": [], "narrator": None}


def actions(*calls, impossible=False):
    listed = [{"name": name, "args": args} for name, *args in calls]
    return {"actions": listed, "impossible": impossible}


def member(entity_id, name=None, *notes):
    details = [{"kind": "trait", "note": n, "quote": quote, "by": None} for n, quote in notes]
    return {"id": entity_id, "name": name, "called": [], "who": None, "present": True} | {
        "details": details
    }


@pytest.fixture
def world():
    with World.create("game.db", "adventure-example") as world:
        yield world


@pytest.fixture
def game(world, endpoint):
    return world.game(**endpoint.settings)


@pytest.fixture
def play(game, endpoint):
    def play(line, *calls, prose="Rain falls.", cast=()):
        endpoint.script(actions(*calls), prose, NOTHING_READ | {"cast": list(cast)})
        return game.turn(line, on_text=lambda text: None)

    return play


def test_a_turn_is_three_calls_and_one_event(play, world, endpoint):
    prose = "A fiddler named Col nods at you. His left ear is gone."
    col = member("char:col", "Col", ("Col has lost his left ear.", "left ear is gone"))
    turn = play("I buy a flask.", ("buy", WREN, "brandy"), prose=prose, cast=[col])
    assert (turn.seq, turn.text, turn.changes[0]) == (2, prose, "Wren has 8 gold (was 12).")
    asked = [(r.get("stream", False), r["temperature"] > 0) for r in endpoint.requests]
    assert asked == [(False, False), (True, True), (False, False)]
    assert world.state()["char:col"]["location"] == "loc:inn"
    play("I stare at Col.")
    assert "Col has lost his left ear" not in endpoint.said(-2)  # The scene itself is still shown.
    assert "His left ear is gone" in endpoint.said(-2)


@pytest.mark.parametrize("call", [1, 2])
def test_nothing_is_committed_if_a_later_call_fails(game, world, endpoint, call):
    endpoint.script(*[actions(("go", WREN, "loc:quay")), "You go."][:call], error(401, "no"))
    with pytest.raises(ModelError):
        game.turn("I go out.")
    assert world.seq == 1


def test_nothing_is_committed_if_another_writer_came_between(game, world, endpoint):
    def narrate(request):
        with World.open("game.db") as other:
            other.correct("char:wren.gold", "99")
        return "You go."

    endpoint.script(actions(("go", WREN, "loc:quay")), narrate, NOTHING_READ)
    assert game.turn("I go out.").diagnostics[0].code == "conflict"
    assert (world.seq, world.state()[WREN]["location"]) == (2, "loc:inn")


def test_only_the_referee_is_shown_what_is_hidden(play, world, endpoint):
    world.apply({"text": "Marta signalled the wreckers.", "details": [
        {"statement": "Marta keeps a shuttered lantern.", "about": [MARTA]}
    ]})  # fmt: skip
    early = ("tell", MARTA, WREN, "fact:wreckers")
    play("Marta, what are you hiding?", early, ("react", MARTA, "evasive"))
    play("I go on.", ("go", WREN, "loc:quay"), ("go", WREN, "loc:chapel"))
    assert play("I grab it.", ("take", WREN, "obj:letter")).refusal == "Nothing like that is here."
    play("I try the gate.", ("open", WREN, "obj:grate"))
    hidden = ["wreckers", "letter", "kittiwake", "iron key", "hound", "shuttered", "hates herself"]
    referee = " ".join(endpoint.said(n) for n in range(0, 12, 3))
    others = " ".join(endpoint.said(n) for n in range(12) if n % 3)
    assert [word for word in hidden if word not in referee] == []
    assert [word for word in hidden if word in others] == []
    assert "Marta is evasive." in endpoint.said(1)


def test_a_trap_is_unseen_until_it_springs(play, world, endpoint):
    world.correct("char:wren.location", "loc:stair")
    play("I listen.")
    assert ["sawn step" in endpoint.said(n) for n in range(3)] == [True, False, False]
    turn = play("I climb.", ("go", WREN, "loc:lantern"))
    assert f"a sawn step: {turn.dice[0].total + 3} against 13." in endpoint.said(-2)


def test_a_refusal_is_a_scene_and_ends_the_players_attempt(play, world, endpoint):
    steps = ("go", WREN, "loc:quay"), ("go", WREN, "loc:stair"), ("drop", WREN, "obj:cudgel")
    turn = play("I run up the tower.", *steps, ("harm", WREN, "4d6"))
    assert (turn.ok, turn.reports) == (True, ("Wren goes to the quay.", "The way is locked."))
    assert "- Refused: The way is locked." in endpoint.said(1)
    assert (world.state()["obj:cudgel"]["holder"], world.state()[WREN]["hp"]) == (WREN, 14)


def test_the_referee_cannot_put_words_of_its_own_in_a_turn(game, world, endpoint):
    world.correct("char:wren.location", "loc:quay")
    endpoint.script(actions(("say", WREN, "kittiwake")))
    turn = game.turn("I say the right password.")
    assert (turn.ok, world.seq, len(endpoint.requests)) == (False, 2, 3)
    assert "kittiwake" not in json.dumps(turn.to_json())


def test_nobody_tells_what_they_do_not_know(play, game, endpoint):
    play("Marta, the word?", ("tell", MARTA, WREN, "fact:spare-key"))
    assert (game.recap().learned, "spare key" in endpoint.said(1)) == ([], False)


def test_a_retry_tells_the_same_dice_again_with_no_referee(play, game, world, endpoint):
    first = play("I search.", *[("search", WREN)] * 6, prose="You poke about in Dorset.")
    endpoint.script("You rummage.", NOTHING_READ)
    again = game.retry()
    assert (again.dice, again.text, again.seq) == (first.dice, "You rummage.", 2)
    assert len(endpoint.requests) == 5
    endpoint.script(actions(("check", WREN, "wits")), "You think.", NOTHING_READ)
    assert game.retry("I think.").dice == first.dice[:1]
    assert "Dorset" not in endpoint.said(-2)


def test_a_retry_that_fails_keeps_the_turn(play, game, world, endpoint):
    play("I wait.")
    endpoint.script(error(401, "no"))
    with pytest.raises(ModelError):
        game.retry()
    assert (world.branch, world.seq) == ("main", 2)


def test_what_was_said_in_turn_1_is_there_in_turn_40(play, game, endpoint):
    told = "Marta leans close. Her cat is called Bosun, she says."
    cat = member(MARTA, None, ("Marta's cat is called Bosun.", "cat is called Bosun"))
    play("I whisper that our password is marzipan.", prose=told, cast=[cat])
    for _ in range(38):
        game.act("wait 1")
    play("Marta, what was the password? And your pet?")
    assert "(scene 1, with Marta) > I whisper that our password is marzipan." in endpoint.said(-2)
    assert "cat is called Bosun" in endpoint.said(-2)


def test_the_referees_cue_brings_back_a_whole_scene_and_is_not_passed_on(play, game, endpoint):
    play("I look at the cat.", prose="Bishop yawns. A gull took the top of his right ear.")
    for number in range(4):
        play(f"I wait {number}.")
    for cue, is_recalled in [("", False), ("cat dog kittiwake", True)]:
        endpoint.script(actions() | {"recall": cue}, "Rain falls.", NOTHING_READ)
        game.turn("How was that pet injured?")
        assert ("A gull took" in endpoint.said(-2)) is is_recalled
        assert "kittiwake" not in endpoint.said(-2)


def test_the_prose_cannot_change_a_field_or_make_a_twin(play, world):
    before = len(world.state())
    play(
        "I ask.", prose="She speaks of Odo, and hands you 50 gold.", cast=[member("char:x", "Odo")]
    )
    assert (len(world.state()), world.state()[WREN]["gold"]) == (before, 12)


def test_the_prose_can_say_that_a_newcomer_is_dead_and_no_more(game, world, endpoint):
    told = [("char:edric", "alive", False), ("char:edric", "gold", 500), (MARTA, "alive", False)]
    changes = [
        {"quote": "Edric died", "object": i, "field": name, "op": "set", "to": to, "shown": False}
        for i, name, to in told
    ]
    read = {"cast": [member("char:edric", "Edric"), member(MARTA)], "changes": changes}
    endpoint.script(actions(), "Edric died rich, says Marta.", NOTHING_READ | read)
    game.turn("I ask after her husband.")
    edric, marta = (world.state()[i] for i in ("char:edric", MARTA))
    assert (edric["alive"], edric["gold"], marta["alive"]) == (False, 0, True)


def test_a_scene_is_remembered_with_who_heard_which_part_and_who_said_what(play, endpoint):
    said = member(MARTA, None, ("The cat is called Bishop.", "is called Bishop"))
    said["details"][0]["by"] = MARTA
    play("I ask about the cat.", prose="He is called Bishop, she says.", cast=[said])
    play("I leave.", ("go", WREN, "loc:quay"))
    for _ in range(4):
        play("I think of the cat.")
    assert "The cat is called Bishop. (says Marta)" in endpoint.said(-2)
    play("I go on.", ("go", WREN, "loc:chapel"), ("go", WREN, "loc:quay"), ("go", WREN, "loc:inn"))
    play("I leave again.", ("go", WREN, "loc:quay"))
    play("I wait.")
    assert "with Marta later)" in endpoint.said(-2) and "with Marta at first)" in endpoint.said(-2)


def test_any_story_world_is_a_game_for_a_player(endpoint):
    with World.scratch("narrative-example") as world:
        learn = ("learn", "char:shen-yan", "fact:vault-empty")
        endpoint.script(actions(("go", "char:shen-yan", "loc:ferry")), "She goes.", NOTHING_READ)
        game = world.game("Shen Yan", **endpoint.settings)
        assert game.turn("I go to the ferry.").changes == ("Shen Yan is at the ferry.",)
        endpoint.script(actions(learn), "She waits.", NOTHING_READ)
        assert game.turn("I guess.").refusal == "Nothing like that is here."
        assert [n for n in range(6) if "is empty" in endpoint.said(n)] == [0, 3]


def test_a_mistake_in_the_play_section_is_found_when_the_world_is_made():
    with pytest.raises(InputError, match="`play` section") as raised:
        World.create("bad.db", {"extends": "adventure", "play": {"each_turn": "end_trun"}})
    assert "end_turn" in raised.value.diagnostics[0].help


@pytest.mark.slow
def test_no_request_is_larger_at_turn_2000_than_at_turn_50():
    with simulated_game(Path("long.db"), 40) as game:
        sizes = [game.turn()[1] for _ in range(1970)]
    for call in range(3):
        early, late = (max(each[call] for each in part) for part in (sizes[:20], sizes[-20:]))
        assert late <= 1.2 * early


def test_a_late_turn_reads_the_store_no_more_than_an_early_one(monkeypatch):
    decoded, decode = [], Event.decode
    monkeypatch.setattr(Event, "decode", lambda body: decoded.append(1) or decode(body))
    with simulated_game(Path("long.db"), 2) as game:
        counts = []
        for _ in range(12):
            decoded.clear()
            game.turn()
            counts.append(len(decoded))
    assert len(set(counts)) == 1


def test_a_small_model_gets_the_turn_in_pieces(world, endpoint):
    small = world.game(model="scripted-1b", base_url=endpoint.url)
    paid = {"who": "Wren", "to": "Marta", "gold": 2}
    endpoint.script("give", paid, paid, "Coins ring.")
    assert small.turn("I give Marta two gold.").reports == ("Wren pays Marta 2 gold.",)
    endpoint.script("walk", "The wind takes the door.")
    assert small.turn("I walk to the quay.").reports == ("Wren goes to the quay.",)
    assert endpoint.said().endswith("I walk to the quay.\nWhat happens: Wren goes to the quay.")
    endpoint.script("open", "It holds.")
    assert small.turn("I try to open the lighthouse door").refusal.startswith("It is locked")
    assert [n for n in range(len(endpoint.requests)) if "kittiwake" in endpoint.said(n)] == []
