"""Which entries reach a model, and what an exported lorebook has."""

import json
from pathlib import Path

import pytest

from canonlog import InputError, World
from canonlog.engine.llm import estimate_tokens
from tests.support.cards import card, entry, saved, world_info

MODEL = {"model": "capable", "base_url": "http://127.0.0.1:9/v1"}
WRECKERS = "fact:wreckers"
NOTHING_READ = {"cast": [], "changes": [], "conflicts": []}


@pytest.fixture
def world():
    with World.scratch("adventure-example") as world:
        yield world


def add(world, *entries):
    return world.import_lore(saved("book.json", world_info(*entries)))


def lore(world, instruction, **options):
    recalled = world.describe(instruction, **options).get("memory", "")
    lines = recalled.split("\n\n")[0].splitlines() if recalled.startswith("Lore") else []
    return [line.removeprefix("- ") for line in lines[1:]]


def secondary(logic):
    return {"keysecondary": ["red", "old"], "selectiveLogic": logic}


@pytest.mark.parametrize(
    ("key", "settings", "fits", "misses"),
    [
        ("king", {}, ["The KING's men", "liking a king"], ["my liking", "kings"]),
        ("king", {"matchWholeWords": False}, ["my liking"], ["kin"]),
        ("Rose", {"caseSensitive": True}, ["Ask Rose."], ["Rosemary's rose"]),
        ("dark wood", {}, ["the dark\nwoods"], ["wood, dark"]),
        ("кот", {}, ["Кот спит"], ["который"]),
        ("长城", {}, ["我们去长城吧"], ["长江"]),
        ("C++", {}, ["in C++."], ["C", "ABC++"]),
        ("{{user}}'s hat", {}, ["Wren’s hat"], ["Marta's hat"]),
        (r"/(?<!no )drag(on|oness)\b/i", {}, ["A Dragoness"], ["no dragon", "dragons"]),
        ("/Elf/", {}, ["Elfin"], ["elf"]),
        ("/a/b/", {}, ["in /a/b/"], ["a/b"]),
        ("ox", secondary(0), ["red ox"], ["ox", "red"]),
        ("ox", secondary(1), ["ox", "red ox"], ["old red ox"]),
        ("ox", secondary(2), ["ox"], ["red ox"]),
        ("ox", secondary(3), ["old red ox"], ["red ox"]),
        ("ox", secondary(0) | {"selective": False}, ["ox"], ["red"]),
        ("ox", secondary(3) | {"constant": True}, ["anything"], []),
        ("ox", {"constant": True, "disable": True}, [], ["ox"]),
        ("ox", {"probability": 0, "useProbability": True}, [], ["ox"]),
        ("ox", {"content": "@@dont_activate\nX"}, [], ["ox"]),
        ("ox", {"content": "@@depth 4\n@@@activate\n\nX"}, ["anything"], []),
        ("ox", {"content": "@@scan_depth 1\n@@@dont_activate\nX"}, ["ox"], ["cow"]),
        ("ox", {"content": "@@exclude_keys red, old\nX"}, ["ox"], ["old ox"]),
    ],
)
def test_keys(world, key, settings, fits, misses):
    add(world, entry("X", key) | settings)
    assert [text for text in [*fits, *misses] if lore(world, text) == ["X"]] == fits


def test_the_entries_of_the_specifications(world):
    tavern = {"use_regex": True, "extensions": {"selectiveLogic": 2, "match_whole_words": False}}
    entries = [
        {"keys": ["ox"], "content": "off", "enabled": False},
        {"keys": ["ox"], "content": "second", "insertion_order": 2, "secondary_keys": ["red"]},
        {"keys": ["ox|cow"], "content": "first", "insertion_order": 1, "use_regex": True},
        {"keys": ["o"], "content": "not red", "selective": True, "secondary_keys": ["red"]}
        | tavern,
        {"keys": ["first"], "content": "by recursion"},
    ]
    book = {"entries": entries, "recursive_scanning": False}
    world.import_lore(saved("b.json", {"spec": "lorebook_v3", "data": book}))
    assert lore(world, "An ox") == ["first", "second", "not red"]
    assert lore(world, "A red cow") == ["first"]


def test_recursion_and_depth(world):
    add(
        world,
        entry("Bessie likes Rufus and Tib.", "Bessie", order=1),
        entry("Rufus likes Bessie and Gem.", "Rufus", order=2, preventRecursion=True),
        entry("Tib", "Tib", excludeRecursion=True),
        entry("Gem", "Gem", scanDepth=3),
    )
    assert [line.split()[0] for line in lore(world, "Bessie")] == ["Bessie", "Rufus"]
    world.apply({"text": "Tib and Gem bark."})
    assert lore(world, "Wait.") == ["Tib", "Gem"]
    world.apply({"text": "Rain."})
    assert lore(world, "Wait.") == ["Gem"]


def test_a_pattern_cannot_hang_us(world):
    bombs = ["/((a{999}){999}){999}/", f"/{'(' * 40}a{'+)' * 40}/", "/(?R)/", "/(/"]
    slow = [entry("slow", f"/(a|aa)+{n}?[bc]$/") for n in range(300)]
    report = add(world, entry("bomb", *bombs), *slow, entry("plain", "ox"))
    assert ["never matches" in found.message for found in report.diagnostics] == [True] * 4
    assert lore(world, f"ox b {'a' * 80}") == ["plain"]


def test_the_budget_holds_and_the_higher_order_is_kept(world):
    add(world, *(entry(f"n{n} " + "word " * 40, "ox", order=n) for n in range(200)))
    world.import_lore(saved("m.json", card(name="Marta", description="long " * 9000)))
    for budget in (2500, 6000):
        request = world.as_role("owner").first_request("Marta's ox", budget=budget, **MODEL)
        said = request.messages[-1]["content"]
        assert request.tokens <= budget
        assert ("Marta: long long" in said, "n0 " in said) == (True, False)
    assert "n199 " in said
    assert sum(map(estimate_tokens, lore(world, "ox"))) < 1000


def test_lore_is_never_shown_as_state(world):
    before = world.first_request("Wait.", **MODEL)
    add(world, *(entry("HIDDEN", "ox", disable=True) for _ in range(60)))
    assert world.first_request("Wait.", **MODEL) == before


def test_when_follows_the_state_and_the_branch(world):
    add(world, entry("@@when by.gold < 5\n{{user}} is poor.", constant=True))
    assert lore(world, "Wait.") == []
    world.correct("char:wren.gold", "1")
    assert lore(world, "Wait.") == ["Wren is poor."]
    world.correct("lore:book/0.enabled", "false")
    assert lore(world, "Wait.") == []
    world.undo()
    assert lore(world, "Wait.") == ["Wren is poor."]
    world.correct("lore:book/0.when", "nonsense")
    with pytest.raises(InputError, match=r"lore:book/0\.when cannot be used"):
        lore(world, "Wait.")


@pytest.fixture
def secrets(world):
    statement = world.state()[WRECKERS]["name"]
    add(
        world,
        entry("OPEN", constant=True),
        entry("@@secret\nMARKED, of the eel", constant=True),
        entry("LED-TO", "eel"),
        entry(f"STATED: {statement}.", constant=True),
        entry('@@when char["marta"].gold >= 0\nOF-A-PURSE', constant=True),
        entry('@@when not char["hound"].hp == 999\nOF-A-LURKER', constant=True),
        entry('@@when char["marta"].gold >= 0\n@@secret false\nALLOWED', constant=True),
        entry('@@when fact["wreckers"] in by.knows\nEARNED', constant=True),
    )
    world.import_lore(saved("h.json", card(name=world.state()["char:hound"]["name"])))
    return ["MARKED", "LED-TO", "STATED", "OF-A-PURSE", "OF-A-LURKER", "poles the ferry"]


def learn(world):
    assert world.correct("char:wren.knows", WRECKERS).ok


def test_the_narrator_is_shown_only_what_the_player_may_know(world, secrets, endpoint):
    game, line = world.game(**endpoint.settings), f"I call {world.state()['char:hound']['name']}."
    endpoint.script(*[{"actions": []}, "Rain.", {"cast": []}] * 2)
    game.turn(line)
    everything = [*secrets, "OPEN", "ALLOWED", "EARNED"]
    shown = [[each for each in everything if each in endpoint.said(n)] for n in range(3)]
    assert shown == [everything[:-1], ["OPEN", "ALLOWED"], []]
    learn(world)
    game.turn(line)
    assert [e for e in everything if e in endpoint.said(4)] == ["STATED", *everything[-3:]]


def exported(world, **options):
    world.export_lorebook("out.json", **options)
    return Path("out.json").read_text("utf-8")


def test_an_export_does_not_change_with_what_is_unseen(world, secrets):
    before = exported(world)
    # An open entry is written, even one that only a secret has led to so far.
    assert [e for e in [*secrets, "wreckers", "kittiwake", "crypt"] if e in before] == ["LED-TO"]
    assert "OPEN" in before and "Marta" in before
    details = [{"statement": "Marta keeps a lantern.", "about": ["char:marta"]}]
    world.apply({"text": "Marta signalled.", "details": details})
    world.correct("char:marta.gold", "77")
    world.correct("lore:book/1.content", "Other.")
    assert exported(world.as_viewpoint("Wren")) == before
    learn(world)
    assert "EARNED" in exported(world)
    with pytest.raises(InputError, match="for the owner"):
        exported(world.as_role("character", "char:marta"), viewpoint="Wren")
    with pytest.raises(InputError):
        exported(world.as_viewpoint("Marta"), viewpoint="Wren")


def test_an_export_has_the_details_of_the_players_scenes_and_imports_back(world, endpoint, cli):
    add(world, entry("{{user}} fears oxen.\r\n", "ox", **secondary(2)))
    world.import_lore(saved("m.json", card(name="Marta")))
    note = {"kind": "trait", "note": "Marta has one ear.", "quote": "one ear"}
    read = {"cast": [{"id": "char:marta", "details": [note]}]}
    endpoint.script({"actions": []}, "She has one ear.", read)
    world.game(**endpoint.settings).turn("I look.")
    entries = json.loads(exported(world))["entries"]
    world.game().act("go quay")
    assert (world.import_lore("out.json").unchanged, world.seq) == (len(entries), 6)

    assert cli("import", "other.db", "out.json").status == 0
    with World.open("other.db") as other:
        assert "Marta has one ear." in " ".join(lore(other, "Who is Marta?"))
        assert ["Wren fears oxen." in lore(other, t) for t in ("ox", "red ox")] == [True, False]
    assert "entries" in json.loads(cli("export", "other.db", "--format", "lorebook").out)


@pytest.fixture
def tale():
    with World.scratch("narrative-example") as world:
        add(world, entry("TOLLS", "ferry"), entry("DISABLED", "ferry", disable=True))
        yield world


@pytest.mark.parametrize(
    ("model", "replies", "shown"),
    [
        ("small-1b", ["go", "Mei walked to the ferry."], [False, True]),
        ("capable", [{"actions": [], "text": "Mei waited."}, NOTHING_READ], [True, False]),
    ],
)
def test_do_shows_lore_to_whoever_tells_the_scene(tale, endpoint, model, replies, shown):
    endpoint.script(*replies)
    check = "off" if model == "small-1b" else None
    assert tale.do(
        "Mei walks to the ferry.", model=model, base_url=endpoint.url, prose_check=check
    ).ok
    said = [endpoint.said(n) for n in range(len(endpoint.requests))]
    assert ["TOLLS" in each for each in said] == shown
    assert [each for each in said if "DISABLED" in each or "lore:" in each] == []


def test_an_export_of_a_story_has_none_of_the_authors_plans(tale):
    said = exported(tale, viewpoint="Mei")
    plans = [*tale.state("thread:*").values(), *tale.state("fact:*").values()]
    known = [fact["name"] for fact in tale.as_viewpoint("Mei").state("fact:*").values()]
    assert [each["name"] for each in plans if each["name"].lower() in said.lower()] == known
    assert "TOLLS" in said and "DISABLED" not in said
