import json
from pathlib import Path

import pytest

from canonlog.benchmark.reading.cast import CastMember, grade
from tests.support.reader import member, reading


@pytest.mark.parametrize(
    ("labelled", "entities", "faults"),
    [
        (["The late John Astor|MR. ASTOR"], ["John Astor|Mr Astor"], [""]),
        (["Bill|Billy Bones"], ["Bill", "Billy Bones"], ["split"]),
        (["Mr. Lee", "Mrs. Lee"], ["Mr. Lee|Mrs. Lee"], ["shared", "shared"]),
        (["Reverend Edward Casaubon"], ["Edward Casaubon"], [""]),
        (["Morel", "Mrs. Morel"], ["Mrs. Morel"], ["missing", ""]),
        (["Ann"], ["Annie"], ["missing"]),
        (["Mr. Lee", "Mrs. Lee"], ["Lee"], ["shared", "shared"]),
        (["Tom", "Tom"], ["Tom", "Tom"], ["", ""]),
        (["Tom", "Tom"], ["Tom"], ["shared", "shared"]),
        (["Mrs. Lee|Mr. Lee", "Mr. Lee"], ["Mrs. Lee", "Mr. Lee"], ["", ""]),
    ],
)
def test_a_person_is_right_with_one_entity_of_their_own(labelled, entities, faults):
    cast = [CastMember(kind="person", names=each.split("|"), mentions=3) for each in labelled]
    people = {f"char:{n}": each.split("|") for n, each in enumerate(entities)}
    assert [each["fault"] for each in grade(cast, people)] == faults


def test_the_chosen_openings_are_read_once(cli, endpoint):
    mentions = {"Ann": 9, "Tom": 3, "Bob": 2}
    cast = [{"kind": "person", "names": [name], "mentions": n} for name, n in mentions.items()]
    lines = ({"book": book, "text": "Ann met Tom and Bob.", "cast": cast} for book in "abc")
    Path("casts.jsonl").write_text("\n".join(map(json.dumps, lines)))
    endpoint.script(reading({"Ann met": [member("char:ann", "Ann")]}))
    command = "bench", "cast", "casts.jsonl", "--skip", "1", "--first", "1", "--out", "work"
    result = cli(*command, "--json", *endpoint.flags).json
    assert (result["right"], result["people"], result["share"]) == (1, 2, 0.5)
    assert "b: Tom is missing" in cli(*command).out
    assert len(endpoint.requests) == 1
