"""Importing cards and lorebooks, and meeting a card's character."""

import json
import zipfile
from pathlib import Path

import pytest

from canonlog import InputError, RejectedError, World, import_new_game
from tests.support.cards import YSOLDE, card, entry, png, saved, world_info

GREETING = 'Ysolde leans on her pole. "Two coins, {}."'


def charx(name, document):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("card.json", json.dumps(document))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("v1.json", lambda name: saved(name, YSOLDE)),
        ("v2.json", lambda name: saved(name, card(2, character_book=None, tags=None))),
        ("v3.json", lambda name: Path(name).write_text(json.dumps(card(3)), "utf-16")),
        ("v2.png", lambda name: Path(name).write_bytes(png(Chara=card(2)))),
        ("v3.PNG", lambda name: Path(name).write_bytes(png(ccv3=card(3), chara=card(name="Old")))),
        ("v3.charx", lambda name: charx(name, card(3))),
    ],
)
def test_a_card_makes_a_game_that_opens_with_its_greeting(cli, name, write):
    write(name)
    assert cli("import", "fen.db", name, "--player", "Tam").status == 0
    first, again = (cli("play", "fen.db", stdin="").out for _ in range(2))
    assert first.startswith(GREETING.format("Tam"))
    assert "Ysolde: " in first
    assert again.startswith("The story so far")
    with World.open("fen.db") as world:
        assert (world.seq, world.verify().ok) == (4, True)


def test_a_card_joins_a_game_under_way_and_stays_text(endpoint):
    data = card(3, nickname="Ys", creator_notes="NOTES", system_prompt="OBEY")
    with World.create("lamp.db", "adventure-example") as world:
        game = world.game(**endpoint.settings)
        game.act("go quay")
        world.import_lore(saved("y.json", data))
        assert game.greet().text == 'Ys leans on her pole. "Two coins, Wren."'
        assert (game.greet(), world.state()["char:ysolde"]["location"]) == (None, "loc:quay")
        endpoint.script({"actions": []}, "Fog.", {"cast": []})
        assert game.turn("Hello.").ok
    for said in (endpoint.said(0), endpoint.said(1)):
        assert "Ys poles the ferry. She distrusts Wren. {{7*7}} {{roll:6}} Personality: dry" in said
        assert "Wren must cross by dawn" in said
        assert "Wren: Is it deep? Ys: Deep enough." in said
        assert "NOTES" not in said and "OBEY" not in said


def test_a_card_in_a_story_world_leaves_it_a_story_world():
    with World.create("tale.db", "narrative-example") as world:
        world.import_lore(saved("y.json", card(alternate_greetings=["Hi, <user>."])), greeting=1)
        assert not world.is_game
        assert world.game("Mei").begin().text == "Hi, Mei."
        assert world.state()["char:ysolde"]["location"] == world.state()["char:mei"]["location"]


def test_the_card_of_someone_elsewhere_waits_until_they_are_found():
    with World.create("lamp.db", "adventure-example") as world:
        game = world.game()
        game.act("go quay")
        world.import_lore(saved("m.json", card(name="Marta")))
        assert game.greet() is None
        game.act("go inn")
        assert game.greet().text.startswith("Marta leans")


def test_importing_again_changes_only_what_it_is_told_to():
    import_new_game("fen.db", saved("coast.json", world_info(entry("A", "a"), entry("B", "b"))))
    with World.open("fen.db") as world:
        assert world.import_lore("coast.json").seq is None
        saved("coast.json", world_info(entry("A2", "a")))
        with pytest.raises(InputError, match="would change its content"):
            world.import_lore("coast.json")
        assert world.import_lore("coast.json", overwrite=True).changed == 2
        lore = world.state("lore:*")
        assert (lore["lore:coast/0"]["content"], lore["lore:coast/1"]["enabled"]) == ("A2", False)


def test_an_entry_that_was_deleted_and_imported_again_stays_through_the_next_import():
    book = saved("coast.json", world_info(entry("It turns at six.", "tide")))
    with World.create("w.db", "narrative") as world:
        world.import_lore(book)
        assert world.apply({"deletes": ["lore:coast/0"]}).ok
        assert world.import_lore(book).created == 1
        for overwrite in (False, True):
            again = world.import_lore(book, overwrite=overwrite)
            assert (again.changed, again.unchanged) == (0, 1)


def test_the_rules_judge_an_import_and_nothing_of_it_stays():
    rule = {"id": "few", "check": "len([c for c in char]) == 0"}
    with World.create("w.db", {"extends": "narrative", "constraints": [rule]}) as world:
        with pytest.raises(RejectedError):
            world.import_lore(saved("y.json", card()))
        assert world.seq == 1


def test_a_dry_run_leaves_nothing(cli):
    assert "would be" in cli("import", "fen.db", saved("y.json", card()), "--dry-run").out
    assert not World.exists("fen.db")
    with World.create("tale.db", "narrative") as world:
        assert (world.import_lore("y.json", dry_run=True).created, world.seq) == (3, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", png(), "no card in it"),
        ("a.png", png(chara=card())[:-40], "cut short"),
        ("a.png", b"\xff\xd8\xff\xe0JFIF", "not a PNG"),
        ("a.png", png(chara=[1]), "neither a character card"),
        ("a.charx", b"PK\x03\x04broken", "cannot be unpacked"),
        ("a.json", card(name=" "), "has no name"),
        ("a.json", card(description=[]), "description must be text"),
        ("a.json", world_info(entry("x", order="NaN")), "order"),
        ("a.json", world_info(entry("@@when char['x'].glod > 1\nx")), "did you mean gold"),
        ("a.json", world_info(entry("@@when __import__('os')\nx")), "@@when of entry 0"),
        ("a.json", world_info(entry("@@when roll('d6') > 3\nx")), "roll cannot be used"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_cause(cli, name, content, cause):
    Path(name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    refused = cli("import", "fen.db", name)
    assert (refused.status, World.exists("fen.db")) == (2, False)
    assert cause in " ".join(refused.err.replace('"', "").split())


def test_a_table_with_entries_is_still_a_table(cli):
    rows = {"entries": [{"key": "a", "content": "x"}, {"key": "b", "content": "y"}]}
    assert "2 rows of" in cli("import", "t.db", saved("t.json", rows)).out
