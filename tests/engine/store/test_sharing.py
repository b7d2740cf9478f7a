"""Branches share their state, and long lists are stored as excerpts. No reader can tell."""

import json
import random
from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store import layers
from canonlog.engine.store.events import digest
from tests.support.stores import postgres_in_soak
from tests.support.tampering import run_sql
from tests.support.transactions import change, codes, tx

ITEMS = [f"item:i{n}" for n in range(150)]
FIELDS = {
    "name": {"type": "text", "nullable": True},
    "weight": {"type": "int", "default": 1},
    "holds": {"type": "set", "of": "ref", "to": "item"},
    "marks": {"type": "list", "of": "int"},
}
LIGHT = {"type": "range", "field": {"total": "weight", "over": "item:*"}, "max": 10_000}
SHOP = {
    "types": {"item": {"fields": FIELDS}},
    "entities": {i: {} for i in ITEMS} | {"item:bag": {"holds": ITEMS[:40], "marks": [1, 2] * 10}},
    "constraints": [{"id": "light", "check": LIGHT}],
}


def rows(world, sql):
    store = world._ledger.store
    with store.reading():
        return list(store.database.rows(sql))


def any_transaction(chance, state):
    one, bag, new = chance.choice(list(state)), state["item:bag"], f"item:n{chance.random()}"
    return chance.choice(
        [
            tx(change("item:bag", "holds", new, op="append"), creates=[new]),
            tx(*(change("item:bag", "holds", one, op=op) for op in ("remove", "append"))),
            tx(change("item:bag", "holds", chance.choice(bag["holds"]), op="remove")),
            tx(change("item:bag", "marks", chance.randrange(3), op="append")),
            tx(change("item:bag", "marks", [7, *bag["marks"][1:]])),
            tx(change(one, "name", chance.choice([None, "red", "blue"]))),
            tx(*(change(i, "weight", 1, op="add") for i in chance.sample(list(state), 6))),
            tx(change(new, "marks", 5, op="append"), creates=[{"id": new, "marks": [0] * 20}]),
            tx(deletes=[one] if one != "item:bag" else [ITEMS[0]]),
        ]
    )


def assert_reads_as(world, past):
    """`past` has the state after each event, and the event's effect as its receipt gave it."""
    state = past[-1][0]
    assert json.dumps(dict(world.state()), sort_keys=True) == json.dumps(state, sort_keys=True)
    effects = [effect for _, effect in past[1:]]
    assert [event.effect for event in world.log(2)] == effects
    assert [next(world.log(seq)).effect for seq in range(2, len(past) + 1)] == effects
    for seq, (then, _) in enumerate(past, 1):
        assert world.state("item:bag", at=seq)["item:bag"] == then["item:bag"]
    moves = [(c.old, c.new) for e in effects for c in e.changes if c.field == "holds"]
    assert [(step.old, step.new) for step in world.why("item:bag", "holds")[1:]] == moves
    view = f"SELECT id, field FROM state WHERE branch = '{world.branch}' ORDER BY id, field"
    assert rows(world, view) == sorted((i, name) for i in state for name in state[i])


@postgres_in_soak
@pytest.mark.parametrize("seed", range(2))
def test_every_branch_reads_as_it_was_written(place, monkeypatch, seed):
    monkeypatch.setattr(layers, "_COPIED", 2)
    chance, root = random.Random(seed), World.create(place, SHOP)
    pasts = {"main": [(dict(root.state()), None)]}
    for turn in range(10):
        world = root.on_branch(name := chance.choice(list(pasts)[-3:]))
        past = pasts[name]
        for _ in range(5):
            if (receipt := world.apply(any_transaction(chance, past[-1][0]))).ok:
                past.append((dict(world.state()), receipt.effect))
        if turn == 6 + seed:
            past.append((past[-1][0], world.evolve(SHOP | {"name": "renamed"}).effect))
        if turn % 2:
            world.undo()
            pasts[world.branch] = past[:-1]
        else:
            seq = max(1, len(past) - chance.randrange(4))
            pasts[world.fork(f"fork-{turn}", at=seq).branch] = past[:seq]
        assert root.verify().diagnostics == ()
    assert rows(root, "SELECT max(depth) FROM layers")[0][0] >= 2
    for remake in (lambda: None, root.rebuild):
        remake()
        assert root.verify().ok
        for name, past in pasts.items():
            assert_reads_as(root.on_branch(name), past)
    root.close()


def test_an_undo_stores_what_it_took_back_and_frees_the_ids(place, new_place):
    with World.create(place, SHOP) as world:
        for _ in range(3):
            assert world.apply(tx(change("item:i1", "name", "one"), creates=["item:new"])).ok
            world.undo()
            assert codes(world.apply(tx(change("one", "weight", 2)))) == ["unknown-object"]
        assert codes(world.apply(tx(change("item:i2", "weight", 9851)))) == ["constraint"]
        assert world.apply(tx(change("item:i2", "weight", 9850))).ok
        world.dump("dump.jsonl")
        with World.restore(new_place(), "dump.jsonl") as restored:
            for each in (world, restored):
                assert len(rows(each, "SELECT id FROM entities ORDER BY id")) < len(ITEMS) + 10
                assert each.verify().ok


def test_a_fork_that_is_rolled_back_leaves_its_parent_its_own_rows(place):
    with World.create(place, SHOP) as world:
        with world._ledger.store.writing():
            with pytest.raises(ZeroDivisionError), world._ledger.store.writing():
                world.fork("lost")
                _ = 1 / 0
            assert world.apply(tx(change("item:i1", "weight", 2))).ok
        assert world.verify().ok


@pytest.mark.parametrize("damage", ["DELETE FROM layers", "UPDATE layers SET depth = 9 - depth"])
def test_damaged_layers_are_found_and_rebuilt(place, damage):
    with World.create(place, SHOP) as world:
        world.fork("draft").apply(tx(change("item:i1", "weight", 2)))
        run_sql(place, damage)
        assert set(codes(world.verify())) == {"stale-projection"}
        world.rebuild()
        assert world.verify().ok


def append(n, **rest):
    return tx(change("item:bag", "marks", n, op="append"), **rest)


def test_appends_take_bytes_in_proportion_to_their_number(place):
    with World.create(place, SHOP) as world:
        world.apply_many(map(append, range(400)))
        sizes = [len(event.body) for event in world.log(2)]
        assert sum(sizes) < 4 * 1.2 * sum(sizes[:100])
        [stored] = json.loads(next(world.log(2)).body)["effect"]["changes"]
        assert (stored["from"], stored["to"]) == (
            {"at": 20, "members": []},
            {"at": 20, "members": [0]},
        )
        [shown] = next(world.log(2)).to_json()["effect"]["changes"]
        assert (shown["from"], shown["to"]) == ([1, 2] * 10, [1, 2] * 10 + [0])


def test_a_repeated_append_gets_its_whole_effect_again(place):
    with World.create(place, SHOP) as world:
        first, second, *again = world.apply_many(append(n, id=str(n)) for n in (1, 2, 1, 2))
        assert again == [first, second]
        assert world.apply(append(2, id="2")) == second


def test_a_list_whose_history_is_damaged_is_not_guessed_at(place):
    with World.create(place, SHOP) as world:
        world.apply(append(1))
        run_sql(place, "DELETE FROM history WHERE seq = 1")
        for read in (lambda: list(world.log(2)), lambda: world.why("item:bag")):
            with pytest.raises(StoreError, match="rebuild"):
                read()


def test_members_that_python_takes_for_equal_are_told_apart(place):
    many = list(range(2, 30))
    with World.create(place, {"entities": {"a:1": {"marks": [1, *many]}}}) as world:
        assert world.apply(tx(change("a:1", "marks", [True, *many, 30]))).ok
        assert world.state()["a:1"]["marks"][0] is True


def test_a_dump_with_a_malformed_excerpt_is_refused():
    with World.create("w.db", SHOP) as world:
        world.apply(append(1))
        world.dump("dump.jsonl")
    *start, last, end = map(json.loads, Path("dump.jsonl").read_text("utf-8").splitlines())
    body = last["body"].replace('"at":20', '"at":"20"')
    lines = (*start, last | {"body": body, "hash": digest(body.encode())}, end)
    Path("dump.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")
    with pytest.raises(InputError, match=r"line 4 .* cannot be restored"):
        World.restore("new.db", "dump.jsonl")


AS_FORMAT_1 = {
    False: "DROP VIEW state; DROP TABLE layers; PRAGMA user_version = 1",
    True: "DROP TABLE layers CASCADE; UPDATE world SET format = 1; CREATE VIEW state AS SELECT "
    "branch, id, key AS field, value FROM entities, jsonb_each_text(as_json(fields))",
}


def test_format_1_is_written_as_it_was_until_it_is_rebuilt(place):
    def format_of(world):
        world.dump("dump.jsonl", force=True)
        return json.loads(Path("dump.jsonl").read_text("utf-8").partition("\n")[0])["format"]

    World.create(place, SHOP).close()
    run_sql(place, AS_FORMAT_1["://" in place], past_guards=False)
    with World.open(place) as world, World.open(place) as bystander:
        world.apply_many([append(1), tx(creates=["item:new"])])
        world.undo()
        assert format_of(world) == 1 and b'"members"' not in next(world.log(2)).body
        assert len(rows(world, "SELECT id FROM entities ORDER BY id")) > 2 * len(ITEMS)
        verified, state = world.verify(), world.state()

        world.rebuild()
        assert (format_of(world), world.verify(), world.state()) == (2, verified, state)
        assert len(rows(world, "SELECT id FROM entities ORDER BY id")) < len(ITEMS) + 10
        assert bystander.apply(append(2)).ok and bystander.verify().ok
        assert b'"members"' in next(bystander.log(4)).body
        assert world.state() == state
        view = "SELECT branch FROM state WHERE id = 'item:new' ORDER BY branch"
        assert set(rows(world, view)) == {("main",)}
