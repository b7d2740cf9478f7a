"""Files as people save them, and files that must be refused."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from canonlog.engine.text import dump_yaml, parse_yaml
from tests.support.transactions import KEY, LIN, SHEN, change, handover, tx

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_unicode_file_reads_like_a_clean_one(cli, encoding, newline):
    domain = "entities:\n  char:zoë: {name: 林征}\n"
    line = json.dumps(tx(change("林征", "says", "ça va")), ensure_ascii=False)
    Path("d.yaml").write_text(domain, encoding, newline=newline)
    Path("t.jsonl").write_text(f"{line}\n\n{line}\n", encoding, newline=newline)
    assert cli("init", "w.db", "--domain", "d.yaml").status == 0
    assert [r["seq"] for r in cli("apply", "w.db", "t.jsonl", "--json").lines] == [2, 3]
    entities = cli("state", "w.db", "--json").json["entities"]
    assert entities == {"char:zoë": {"name": "林征", "says": "ça va"}}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"text": NaN}', "NaN"),
        (b'{"as_of": 18446744073709551616}', "64 bits"),
        (b'{"as_of": ' + b"9" * 100_000 + b"}", "64 bits"),
        (b'{"text": "\\ud800"}', "surrogate"),
        (b'{"text": "a", "text": "b"}', "repeated"),
        (b"[" * 100_000, "nesting"),
        (b'{"text": "caf\xc3\xa9 caf\xe9"}', "UTF-8"),
        (b'{"text": ', "not valid JSON"),
        (b"\x00\x01\x02", "binary"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_line_is_refused_by_name_and_nothing_is_applied(cli, world, line, words):
    done = cli(
        "apply", "tale.db", "-", stdin=json.dumps(handover(LIN, SHEN)).encode() + b"\n" + line
    )
    assert (done.status, world.state()[KEY]["holder"]) == (2, LIN)
    assert words in done.err


def test_a_file_past_the_limit_is_refused_unread(cli, world):
    with Path("huge.json").open("wb") as file:
        file.truncate(2**31)
    assert "limit of 256 MB" in cli("apply", "tale.db", "huge.json").err


def test_yaml_aliases_cannot_expand_without_bound(cli):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 10)}]" for n in range(1, 12)]
    Path("d.yaml").write_text("\n".join(["k0: &k0 [x]", *levels]))
    done = cli("init", "w.db", "--domain", "d.yaml")
    assert (done.status, Path("w.db").exists()) == (2, False)
    assert "aliases expand" in done.err


def test_yaml_is_read_as_version_1_2_and_keeps_leading_zeros():
    data, _ = parse_yaml("[no, on, 01234, 12:30, 2026-01-02, 0.10, ~]")
    assert data == ["no", "on", "01234", "12:30", "2026-01-02", Decimal("0.10"), None]


def test_written_yaml_reads_back_as_the_same_data():
    texts = ["7", "1e3", "true", "null", "", " a ", "a: b", "*", "<<", "two\nlines", "林", "\x1b"]
    data = {"texts": texts, "<<": 1, "numbers": [1, Decimal("0.10000000000000000001"), None]}
    assert parse_yaml(dump_yaml(data))[0] == data


@pytest.mark.parametrize(
    ("name", "text", "help"),
    [
        ("d.yaml", "```yaml\nname: a\n```\n", "code fence"),
        ("d.yaml", "name:\xa0a\ntypes: {}\n", "line 1 has a no-break space"),
        ("d.json", '```json\n{"name": "a"}\n```\n', "code fence"),
        ("d.json", '// mine\n{"name": "a"}', "no comments"),
        ("d.json", '{"name": "a",\n}', "no comma after the last"),
    ],
)
def test_what_pasting_leaves_in_a_file_is_named(cli, name, text, help):
    Path(name).write_text(text, "utf-8")
    done = cli("init", "w.db", "--domain", name)
    assert done.status == 2 and help in done.err


def test_importing_the_package_loads_no_slow_library():
    code = "import sys, canonlog.engine.text; assert not {'regex', 'natsort'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
