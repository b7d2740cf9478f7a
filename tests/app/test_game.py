"""`play` on a game, through a pipe. The model here is a scripted endpoint."""

from pathlib import Path

import pytest

from canonlog import World
from canonlog.cli.terminal import completions_of

NOTHING_READ = {"cast": [], "details": [], "narrator": None}


@pytest.fixture
def play(cli, endpoint):
    cli("init", "game.db", "--domain", "adventure-example")

    def play(*lines, flags=()):
        return cli("play", "game.db", *endpoint.flags, *flags, stdin="\n".join(lines))

    return play


def test_a_game_opens_with_its_scene_and_then_with_a_recap(play, endpoint):
    opening, asked, carried = play("/ask Marta", "/inventory", flags=["--json"]).lines
    assert opening["text"].startswith("The lamp on Gull Rock")
    assert (asked["seq"], carried["carried"][0]["name"]) == (3, "the cudgel")
    again = play().out
    assert again.startswith("The story so far")
    assert "You have learned that Tobin the keeper went to the chapel" in again
    assert endpoint.requests == []


def test_the_facts_follow_the_prose(play, endpoint):
    calls = [{"name": "pay", "args": ["Wren", "Marta", 2]}, {"name": "search", "args": ["Wren"]}]
    endpoint.script({"actions": calls, "impossible": False}, "Coins \x1b[2Jring.", NOTHING_READ)
    out = play("I tip her, and look about.").out
    prose, paid, _, dice, change = out[out.index("Coins") :].splitlines()[:5]
    assert ("\x1b" in prose, paid) == (False, "  Wren pays Marta 2 gold.")
    assert (dice[:14], change) == ("  dice: d20 = ", "  Wren has 10 gold (was 12).")


def test_the_story_is_exported_without_what_was_undone(play):
    play("/drop cudgel", "/go quay", "/undo", "/export story.md")
    story = Path("story.md").read_text()
    assert story.startswith("# The Dark Lamp")
    assert ("Wren puts down the cudgel." in story, "goes to the quay" in story) == (True, False)


def test_a_premise_makes_a_world_and_an_opening_that_cannot_leak(cli, endpoint):
    def world(place):
        cast = {
            "loc:dock": ("Dock Nine", {}),
            "char:kit": ("Kit", {"location": place}),
            "fact:mole": ("the captain is a spy", {}),
        }
        entities = [
            {"id": i, "name": name, "definition": ""}
            | {"fields": [{"field": key, "value": value} for key, value in fields.items()]}
            for i, (name, fields) in cast.items()
        ]
        return {"title": "Nine", "player": "char:kit", "entities": entities}

    endpoint.script(world("loc:nowhere"), world("loc:dock"), "Sirens wail.", NOTHING_READ)
    done = cli("play", "new.db", "--premise", "The captain is a spy.", *endpoint.flags, "--json")
    assert (done.json["text"], "loc:nowhere" in endpoint.said(1)) == ("Sirens wail.", True)
    assert ("Dock Nine" in endpoint.said(2), "spy" in endpoint.said(2)) == (True, False)
    assert cli("play", "new.db", "--premise", "Another.", *endpoint.flags).status == 2
    with World.open("new.db") as made:
        assert made.game().look().place.name == "Dock Nine"


def test_names_and_commands_are_completed():
    options = ["/give", "/go", "the iron key", "Marta"]
    assert list(completions_of("/gi", options)) == [("/give", 3)]
    assert list(completions_of("/give IR", options)) == [("iron key", 2)]
    assert list(completions_of("I ask m", options)) == [("Marta", 1)]


def test_a_viewpoint_alone_shows_no_more_than_the_player_perceives(cli, endpoint):
    cli("init", "game.db", "--domain", "adventure-example")
    assert "sawn step" in cli("state", "game.db", "--json").out
    assert "sawn step" not in cli("state", "game.db", "--as", "Wren", "--json").out
    with World.open("game.db") as world:
        assert "alive" not in world.as_viewpoint("Wren").state()["char:tobin"]
        for viewpoint, is_told in [(None, True), ("Wren", False)]:
            endpoint.script({"answer": "", "notes": [], "search": ""})
            world.ask("Where is Tobin?", viewpoint=viewpoint, **endpoint.settings)
            assert ("crypt" in endpoint.said()) is is_told


def test_an_export_replaces_a_file_of_the_players_only_by_force(play):
    Path("mine.md").write_text("Mine.")
    play("/export mine.md")
    assert Path("mine.md").read_text() == "Mine."
    play("/export mine.md --force")
    assert "Gull Rock" in Path("mine.md").read_text()
