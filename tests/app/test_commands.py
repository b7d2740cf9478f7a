from pathlib import Path

import jsonschema
import pytest

from canonlog.engine.text import shipped_domains
from tests.support.transactions import KEY, LIN, MEI, SHEN, change, handover, tx

BATCH = [handover(LIN, SHEN), handover(LIN, MEI), handover(SHEN, MEI)]


@pytest.mark.parametrize(
    ("flags", "seqs", "head"),
    [
        ([], [2, None], 2),
        (["--keep-going"], [2, None, 3], 3),
        (["--atomic"], [None, None, None], 1),
        (["--dry-run", "--keep-going"], [None, None, None], 1),
        (["--expect-seq", 5], [None], 1),
    ],
)
def test_apply_gives_a_line_for_each_transaction_that_it_tried(cli, world, flags, seqs, head):
    done = cli("apply", "tale.db", "-", "--json", *flags, stdin=BATCH)
    assert (done.status, [line["seq"] for line in done.lines], world.seq) == (1, seqs, head)


def test_a_rejection_shows_a_person_its_evidence(cli, world):
    quoted = change(KEY, "holder", SHEN, quote="gave it up")
    world.apply(tx(quoted, text="He gave it up."), by="gm")
    assert cli("apply", "tale.db", "-", stdin=handover(LIN, MEI)).out.splitlines() == [
        "rejected",
        "error[stale-from]: Shen Yan has the black key (since event 2), "
        "but this takes it that Lin Zheng has the black key",
        "  at: standard input:1, state_changes[0].from",
        '  set by: event 2 (gm): "gave it up"',
    ]


def test_the_past_and_branches_can_be_looked_at(cli, world):
    def holder(*flags):
        return cli("state", "tale.db", "black-key", "--json", *flags).json["entities"][KEY][
            "holder"
        ]

    world.apply(handover(LIN, SHEN))
    assert cli("fork", "tale.db", "other", "--at", 1).status == 0
    assert cli("apply", "tale.db", "-", "--branch", "other", stdin=handover(LIN, MEI)).status == 0
    assert [holder(), holder("--at", 1), holder("--branch", "other")] == [SHEN, LIN, MEI]
    assert cli("diff", "tale.db", 1, 2).out == f"{KEY}.holder: {LIN} → {SHEN}\n"
    assert [event["seq"] for event in cli("log", "tale.db", "-n", 1, "--json").lines] == [2]


def test_a_printed_domain_can_be_edited_and_given_back(cli, world):
    Path("d.yaml").write_text(cli("domain", "tale.db").out.replace("Nobody explains", "All want"))
    assert cli("evolve", "tale.db", "d.yaml", "--json").json["seq"] == 2
    assert "already" in cli("evolve", "tale.db", "d.yaml").out
    rules = {rule["id"]: rule for rule in cli("rules", "tale.db", "--json").json["rules"]}
    assert (rules["tone"]["rule"], rules["tone"]["enforced"]) == ("All want the key", False)


def test_a_dump_can_be_piped_into_restore(cli, world):
    world.apply(handover(LIN, SHEN))
    restored = cli("restore", "copy.db", "-", "--json", stdin=cli("dump", "tale.db").out)
    assert restored.json["head"] == world.verify().head


@pytest.mark.parametrize("name", shipped_domains())
def test_each_shipped_domain_can_be_copied_and_fits_the_printed_schema(cli, name):
    Path("mine.yaml").write_text(cli("domains", name).out, "utf-8")
    assert cli("init", "w.db", "--domain", "mine.yaml").status == 0
    assert cli("audit", "w.db", "--json").json == {"ok": True, "diagnostics": []}
    jsonschema.validate(cli("domain", "w.db", "--json").json, cli("schema", "domain").json)


def test_the_printed_schema_tells_a_transaction_from_a_typo(cli):
    schema = jsonschema.Draft202012Validator(cli("schema", "--json").json["transaction"])
    assert schema.is_valid(handover(LIN, SHEN))
    assert not schema.is_valid({"state_chnages": []})
    assert "default" not in schema.schema["$defs"]["StateChange"]["properties"]["from"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["state", "tael.db"], "no world at tael.db"),
        (["state", "tale.db", "obj:blak-key"], f"did you mean {KEY}"),
        (["state", "tale.db", "--at", 9], "no event 9"),
        (["state", "tale.db", "--branch", "mian"], 'did you mean "main"'),
        (["why", "tale.db", f"{KEY}.holdr"], 'did you mean "holder"'),
        (["init", "tale.db", "--domain", "sales"], "already exists"),
        (["init", "new.db", "--domain", "narative"], 'did you mean "narrative"'),
        (["apply", "tale.db", "absent.json"], "cannot read absent.json"),
        (["explain", "stale-form"], 'did you mean "stale-from"'),
    ],
)
def test_wrong_usage_is_named_and_changes_nothing(cli, world, tmp_path, arguments, words):
    files = sorted(tmp_path.iterdir())
    done = cli(*arguments, "--json")
    assert (done.status, done.json["ok"], sorted(tmp_path.iterdir())) == (2, False, files)
    assert words in done.err


def test_a_password_in_a_misplaced_url_is_not_echoed(cli, world):
    url = "postgresql://me:hunter2@127.0.0.1:1/db"
    for arguments in (["apply", "tale.db", url], ["audit", "tale.db", url]):
        done = cli(*arguments)
        assert (done.status, "hunter2" in done.out + done.err) == (2, False)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_stored_text_is_printed_as_text(cli, world, monkeypatch, is_terminal):
    text = "[red]a[/b] :smile: \x1b]0;title\x07 \x9b2J \u202e"
    world.apply(tx(change(KEY, "name", text, quote=text), text=text, operation=text), by=text)
    world.apply(tx(change(KEY, text, "x")), by=text)
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    monkeypatch.setenv("COLUMNS", "500")
    for command in (["state"], ["state", KEY], ["why", KEY], ["log"], ["rejections"], ["diff", 1]):
        for flags in ([], ["--json"]):
            printed = cli(command[0], "tale.db", *command[1:], *flags).out
            assert "[red]a[/b] :smile:" in printed
            assert not any(code in printed for code in ("\x1b]", "\x07", "\x9b", "\u202e"))
    assert cli("state", "tale.db", "--json").json["entities"][KEY]["name"] == text


def test_play_goes_on_through_commands_and_failures(cli, world, endpoint):
    endpoint.script(handover(LIN, SHEN), {"decline": "the rules forbid it"}, handover(SHEN, MEI))
    typed = "To Shen.\n/stat\n/state the black key\nTo Zhao.\n/as Mei\nTo Mei.\n/quit\nNot read.\n"
    done = cli("play", "tale.db", *endpoint.flags, "--json", stdin=typed)
    first, _, looked, declined, last = done.lines
    assert (done.status, first["seq"], declined["ok"], last["seq"]) == (0, 2, False, 3)
    assert looked["entities"][KEY]["holder"] == SHEN
    assert 'did you mean "state"' in done.err
    assert ["vault is empty" in endpoint.said(n) for n in (0, 2)] == [True, False]


@pytest.mark.parametrize("command", ["state", "why"])
def test_a_read_of_an_unknown_entity_helps_to_find_it_and_not_to_create_it(cli, world, command):
    assert cli(command, "tale.db", "Quetzal").err == 'error: there is no entity "Quetzal"\n'
    assert f"did you mean {KEY}?" in cli(command, "tale.db", "key").err


@pytest.mark.parametrize("arguments", [["state"], ["state", KEY], ["why", KEY], ["rules"]])
def test_a_table_has_no_spaces_at_the_ends_of_its_lines(cli, world, arguments):
    lines = cli(arguments[0], "tale.db", *arguments[1:]).out.splitlines()
    assert len(lines) > 2 and lines == [line.rstrip() for line in lines]


def test_a_repeat_is_not_reported_as_a_new_change(cli, world):
    first, *_, second = cli("apply", "tale.db", "-", stdin=[tx(id="a")] * 2).out.splitlines()
    assert "accepted as event 2" in first and "already in the log as event 2" in second


def test_a_lone_condition_type_or_alias_is_not_taken_letter_by_letter(world):
    assert list(world.state("obj:*", where=f"holder={LIN}")) == [KEY]
    assert world.export("things.csv", types="obj", where=f"holder={LIN}") == {"obj": 1}
    assert world.rename(MEI, "Yun", aliases="Fox").ok
    assert world.state()[MEI]["aliases"] == ["Fox"]
