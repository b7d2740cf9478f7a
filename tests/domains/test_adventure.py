"""The adventure domain and its example, played by typed actions with no model."""

import pytest

from canonlog import InputError, World
from tests.support.given import yaml
from tests.support.pages import blocks

TO_THE_KEY = ["go quay", "go chapel"]
THE_CRYPT = ["take key", "open gate", "go crypt", "take letter", "open crate", "take prism"]
TO_THE_END = ["go chapel", "examine letter", "ask Odo", "ask Odo", "go quay", "say kittiwake"]


@pytest.fixture
def adventure():
    with World.create("game.db", "adventure-example") as world:
        yield world


def started(**entities):
    changes = {name.replace("_", ":"): fields for name, fields in entities.items()}
    return World.scratch({"extends": "adventure-example", "entities": changes})


def played(game, *lines):
    turns = [game.act(line) for line in lines]
    assert [turn.refusal for turn in turns] == [None] * len(turns)
    return turns[-1]


def test_the_example_is_finished_by_typed_actions(adventure):
    game = adventure.game()
    played(game, "buy brandy", *TO_THE_KEY)
    assert game.act("go crypt").refusal == "The way is locked."
    # Each search fails 3 times in 20, so all of these fail once in 10**16 games.
    assert any("finds the iron key" in game.act("search").text for _ in range(20))
    # At worst, four bites of 3 and a fall of 4 leave 1 of 14 hp and the brandy's 3.
    played(game, *THE_CRYPT, "go chapel", "use brandy", *TO_THE_END[1:], "go stair", "go lantern")
    assert game.recap().learned[0] == "Marta sells the sailing times of ships to the wreckers"
    assert played(game, "put prism in lamp").ending.startswith("The beam leaps out")
    with pytest.raises(InputError, match="the story is over"):
        game.act("wait")
    assert adventure.verify().ok


def test_the_deadline_ends_the_story(adventure):
    game = adventure.game()
    assert played(game, "wait 170").ending is None
    assert "8 minutes are left." in game.recap().journal[0].states
    assert "you hear the Petrel strike" in played(game, "wait 10").ending


def test_gold_and_counted_things_add_up(adventure):
    game = adventure.game()
    assert played(game, "buy brandy").changes[0] == "Wren has 8 gold (was 12)."
    played(game, "buy 2 brandy", "give brandy to Marta 1")
    assert game.act("pay Marta 1").refusal == "You do not have that much gold."
    state = adventure.state()
    piles = {e["holder"]: e["count"] for e in state.values() if e.get("heals") and e["holder"]}
    assert piles == {"char:wren": 2, "char:marta": 1}
    assert (state["char:wren"]["gold"], state["char:marta"]["gold"]) == (0, 42)


def test_a_fight_shows_its_dice_and_the_dead_stay_dead():
    with started(char_hound={"location": "loc:inn", "hp": 1}, char_wren={"skill": 20}) as world:
        game = world.game()
        turn = played(game, "attack hound")
        assert [roll.dice for roll in turn.dice] == ["d20", "1d6"]
        total = turn.dice[0].total + 20
        assert turn.reports == (
            f"Wren hits the wreckers' hound: {total} against 10.",
            "The wreckers' hound dies.",
        )
        assert game.act("attack hound").refusal == "They are dead."
        assert not world.correct("char:hound.alive", "true").ok


def test_whoever_is_struck_strikes_back():
    with started(char_marta={"skill": 20, "damage": "9d1+5"}, char_wren={"skill": -20}) as world:
        assert played(world.game(), "attack Marta").ending == "Wren is dead."


def test_a_secret_is_kept_until_it_is_earned(adventure):
    game = adventure.game()
    played(game, "ask Marta")
    assert played(game, "ask Marta").text == "Marta has nothing more to tell."
    told = adventure.act("tell", who="Marta", whom="Wren", fact="fact:wreckers")
    assert "kept from them" in told.diagnostics[0].message


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("take letter", 'nothing here fits "letter": type /take THING'),
        ("give", "there is more to say: type /give THING TO"),
        ("harm 4d6", 'there is no action "harm"'),
    ],
)
def test_a_slip_of_the_player_takes_no_turn(adventure, line, error):
    with pytest.raises(InputError, match=error):
        adventure.game().act(line)
    assert adventure.seq == 1


def test_a_name_that_fits_two_things_is_asked_about():
    with (
        started(obj_spare={"name": "the old cudgel", "left_at": "loc:inn"}) as world,
        pytest.raises(InputError, match="which do you mean: the cudgel or the old cudgel"),
    ):
        world.correct("obj:cudgel.aliases", "old club")
        world.game().act("drop old")


def test_the_game_on_the_games_page_can_be_won():
    with World.scratch(yaml(blocks("docs/games.md", "yaml")[0])) as world:
        game = world.game()
        assert any("finds a rusty key" in game.act("search").text for _ in range(40))
        played(game, "take key", "open door", "go yard")
        assert played(game, "drop key").ending == "You are free."
