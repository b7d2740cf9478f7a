"""How the worlds in this folder were made, by the last commit without actions (fb8e14a).

Each NAME.db.xz is a world as that commit left it. NAME.jsonl has the commands that it then ran, in
order, on a copy, with their answers. Never run this with a later canonlog: it would agree with
itself. It takes the folder to write to, and is run in an empty one.
"""

import json
import lzma
import shlex
import subprocess
import sys
from pathlib import Path

KEY, LIN, SHEN = "obj:black-key", "char:lin-zheng", "char:shen-yan"
ZHAO, MEI = "char:zhao-qi", "char:mei"


def run(command, stdin=None):
    """WORLD in a command stands for the world's file."""
    program = Path(sys.executable).with_name("canonlog")
    arguments = [program, *shlex.split(command.replace("WORLD", "old.db")), "--json"]
    done = subprocess.run(arguments, input=json.dumps(stdin), capture_output=True, text=True)
    assert done.returncode in (0, 1), (command, done.stdout, done.stderr)
    answers = list(map(json.loads, done.stdout.splitlines()))
    return {"command": command, "stdin": stdin, "status": done.returncode, "answers": answers}


def to(entity, field, value, **rest):
    return {"object": entity, "field": field, "to": value, **rest}


def tx(*changes, **rest):
    return {"state_changes": list(changes), **rest}


def scene(text, entity, field, value, **rest):
    return tx(to(entity, field, value, quote=text.rstrip("."), **rest), text=text)


def tried(*transactions):
    return [("apply WORLD - --dry-run", each) for each in transactions]


def narrative():
    run("init WORLD --domain narrative-example")
    story = [
        scene("Lin gave Shen the key.", "black-key", "holder", "Shen Yan", **{"from": "Lin"}),
        scene("Shen threw it to Zhao.", KEY, "holder", ZHAO),
        scene("Zhao came up from the ferry.", ZHAO, "location", "the inn"),
        scene("Shen sold it to Zhao.", KEY, "holder", ZHAO, **{"from": SHEN}) | {"id": "sale"},
        tx(creates=[{"id": "obj:cup", "name": "林's cup", "left_at": "loc:vault"}]),
        scene("Zhao fell, and did not rise.", ZHAO, "alive", False),
        {"as_of": 3, "text": "Mei remembered him laughing.", "assertions": ["zhao-qi-alive"]},
    ]
    run("apply WORLD - --keep-going --by author", story)
    run("fork WORLD draft --at 3")
    run("apply WORLD - --branch draft", tx(deletes=["obj:sword"]))
    run("revise WORLD 2 -", scene("Lin gave Mei the key.", KEY, "holder", MEI))
    run("repair WORLD 4 --keep")
    run("revise WORLD 3 --drop --name unfinished")
    yield from ("branches WORLD", "rejections WORLD --branch main", "diff WORLD main draft")
    for branch in ("main", "draft"):
        yield from (f"{command} WORLD --branch {branch}" for command in ("verify", "state"))
    yield from ("state WORLD --at 3", f"why WORLD {KEY}.holder", f"why WORLD {ZHAO}")
    yield from tried(
        tx(to("obj:cup", "holder", MEI)),  # From afar, and both held and left.
        tx(to(KEY, "holder", LIN, **{"from": SHEN})),
        tx(to(ZHAO, "alive", True)),
        tx(to(ZHAO, "location", "loc:vault")),
        tx(to(ZHAO, "location", "loc:vault"), operation="move_body"),
        tx(to(MEI, "location", "loc:ferry"), to(KEY, "holder", MEI)),
        tx(to("obj:cup", "holder", ZHAO)),
        tx(to(SHEN, "knows", "fact:vault-empty", op="append")),
        tx(to(MEI, "knows", "fact:vault-of-gold", op="append")),
        tx(to(ZHAO, "knows", [])),
        tx(to("thread:vault", "status", "resolved"), to("thread:vault", "status", "planted")),
        tx(to("clock:story", "day", 0)),
        tx(to("loc:vault", "inside", "loc:inn")),
        tx(assertions=["zhao-qi-alive"]),
    )
    yield from ("repair WORLD", "repair WORLD --all --drop", "state WORLD", "switch WORLD main")
    yield "revise WORLD 2 -", tx(to(KEY, "holder", MEI))
    yield from ("repair WORLD --all --keep", f"why WORLD {KEY}.holder", "undo WORLD")


def sales():
    run("init WORLD --domain sales-example")
    Path("deals.csv").write_text(
        "id,agent,product,account,stage,engage_date,close_date,close_value\n"
        "d5,east,p100,northgate,Won,2026-03-01,2026-03-09,1199.99\n"
        "d6,west,p200,northgate,Engaging,2026-03-02,,\n"
    )
    run("apply WORLD -", tx(to("product:p100", "price", "1250.00")))
    run("import WORLD deals.csv --type deal --key id")
    won = tx(to("deal:d6", "stage", "Won"), to("deal:d6", "close_value", "4000.10"))
    run("apply WORLD -", won)
    yield from ("why WORLD deal:d5", "why WORLD deal:d6.stage", "diff WORLD 1")
    yield from tried(
        tx(to("deal:d2", "stage", "Won"), to("deal:d2", "close_value", "3840.00")),
        tx(to("deal:d2", "stage", "Won"), to("deal:d2", "close_value", "3839.99")),
        tx(to("deal:d2", "stage", "Won")),
        tx(to("deal:d3", "stage", "Won"), to("deal:d3", "close_value", 4800)),
        tx(to("deal:d2", "close_date", "2026-01-01")),
        tx(to("deal:d5", "close_value", 1)),
        tx(to("product:p200", "price", -1)),
        tx(deletes=["deal:d4"]),
        tx(creates=["deal:d7"]),
    )
    yield "revise WORLD 2 - --dry-run", tx(to("product:p100", "price", 2000))
    yield from ("revise WORLD 2 --drop", "why WORLD deal:d5.close_value")


def manual():
    run("init WORLD --domain manual-example")
    names = "term:cache", "term:hit", "var:hit-rate"
    run("apply WORLD -", [scene(f"Here is {name}.", name, "introduced", True) for name in names])
    yield "why WORLD var:hit-rate"
    yield from tried(
        tx(to("term:eviction", "introduced", True)),
        tx(to("arg:misses-dominate", "introduced", True)),
        tx(to("arg:measure-first", "established", True)),
        tx(to("term:cache", "definition", "A hoard.")),
        tx(to("var:hit-rate", "symbol", "r")),
        tx(to("var:latency", "symbol", "h")),
        tx(to("term:hit", "introduced", False)),
    )
    yield from ("revise WORLD 2 --drop", "repair WORLD --all --drop")


def book():
    def beat(instruction, *changes):
        return {"instruction": instruction, "words": 60, "state_changes": list(changes)}

    beats = [
        beat("Lin Zheng hands it over.", to(KEY, "holder", SHEN)),
        beat("Zhao Qi walks to the inn.", to(ZHAO, "location", "loc:inn")),
        beat("Mei is given it.", to(KEY, "holder", MEI)),
    ]
    arc = {"title": "All", "chapters": [{"title": "Dusk", "beats": beats}]}
    plan = {"metadata": {"title": "The Key", "language": "en"}, "macro_arc": [arc]}
    Path("plan.json").write_text(json.dumps(plan))
    Path("beat.txt").write_text("Lin Zheng put the black key into Shen Yan's hand, and went up.\n")
    run("init WORLD --domain narrative-example")
    run("book new WORLD --premise 'A key passes from hand to hand.' --words 200")
    run("book load WORLD plan.json")
    run("book edit WORLD 1.1 beat.txt --prose-check off")
    yield from ("book status WORLD", "book audit WORLD", "book show WORLD 1.3")
    yield f"why WORLD {KEY}.holder"
    yield from tried(tx(to(KEY, "holder", LIN, **{"from": SHEN})))
    yield from ("rename WORLD 'Shen Yan' 'Wei Lan'", "book show WORLD 1.1")


if __name__ == "__main__":
    for make in (narrative, sales, manual, book):
        own = list(make())
        world, stem = Path("old.db"), Path(sys.argv[1], make.__name__)
        stem.with_suffix(".db.xz").write_bytes(lzma.compress(world.read_bytes()))
        common = [f"{command} WORLD" for command in ("verify", "state", "rules", "audit")]
        commands = [*common, *own, "state WORLD"]
        answers = (run(each) if isinstance(each, str) else run(*each) for each in commands)
        lines = (json.dumps(each, ensure_ascii=False) + "\n" for each in answers)
        stem.with_suffix(".jsonl").write_text("".join(lines), "utf-8")
        world.unlink()
