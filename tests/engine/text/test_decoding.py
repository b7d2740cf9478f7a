"""Bytes become the same text in every format, or are refused with the way on."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from canonlog.engine.errors import InputError
from canonlog.engine.text import read_manuscript
from canonlog.engine.text.files import decode_text

PLAIN = "Nothing here shows an encoding.\n" * 40_000


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decode_text(text.encode(), "it") == text


@pytest.mark.parametrize("before", ["", PLAIN], ids=["early", "late"])
@pytest.mark.parametrize(
    "text",
    ["„Ich weiß“, sagte Jürgen.", "¿Dónde está el niño?", "Noël – l’été", "1;5€\n2;6€", "Søren"],
)
def test_windows_1252_needs_no_option(before, text):
    assert decode_text((before + text).encode("cp1252"), "it").endswith(text)


@pytest.mark.parametrize("before", ["", PLAIN], ids=["early", "late"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Łucja czekała przy łodzi, aż księżyc wzejdzie.", "cp1250"),
        ("Паром ушёл без неё.", "cp1251"),
        ("Kayıkçı ışığı söndürdü ve ağladı.", "cp1254"),
        ("La señora pidió más café después.", "mac-roman"),
        ("舟は夜明けに出た。", "cp932"),
    ],
)
def test_another_code_page_is_named_and_never_assumed(before, text, encoding):
    data = (before + text).encode(encoding)
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        decode_text(data, "it")
    assert decode_text(data, "it", encoding).endswith(text)


@pytest.mark.parametrize(
    ("data", "line"), [(b"Ren\xc3\xa9e\nRen\xe9e\n", 2), (b"Ren\xe9e\nRen\xc3\xa9e\n", 1)]
)
def test_two_encodings_in_one_file_are_refused_by_line(data, line):
    with pytest.raises(InputError, match=f"not UTF-8 text, from line {line} on"):
        decode_text(data, "it")


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match=f"{name} is not a text encoding"):
        decode_text(b"Go.", "it", name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_every_format_is_decoded_alike(cli, encoding):
    files = {
        "d.yaml": "extends: narrative\nentities:\n  char:a: {name: Renée}\n  char:b: {name: B}\n",
        "t.json": '{"state_changes": [{"object": "char:b", "field": "name", "to": "Jürgen"}]}',
        "char.csv": "id,name\nc,Peña\n",
        "m.txt": "“Café,” said Renée.\n",
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding, newline="\r\n")
    cli("init", "w.db", "--domain", "d.yaml")
    cli("apply", "w.db", "t.json")
    cli("import", "w.db", "char.csv")
    people = cli("state", "w.db", "char:*", "--json").json["entities"].values()
    assert [person["name"] for person in people] == ["Renée", "Jürgen", "Peña"]
    assert read_manuscript(Path("m.txt")).chapters[0].paragraphs[0].text == "“Café,” said Renée."
