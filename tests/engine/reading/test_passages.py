"""Where a text is cut for a small model, and whom each sentence brings into play."""

import pytest

from canonlog.engine.reading import Stage
from canonlog.engine.reading.passages import Portion, passages
from canonlog.engine.text import load_domain

CAST = {
    "char:abe": {"name": "Abe Stone", "pronouns": "he/him"},
    "char:ben": {"name": "Ben", "pronouns": "he"},
    "char:nora": {"name": "Nora", "pronouns": "she/her"},
    "char:kit": {"name": "Kit"},
    "obj:lamp": {"name": "the lamp"},
    "obj:rope": {"name": "the rope"},
    "fact:bridge": {"name": "the bridge has fallen"},
    "loc:barn": {"name": "the barn"},
}
STAGE = Stage(load_domain("narrative")[0], CAST)
NARROW, WIDE = Portion(80, is_narrow=True), Portion(600)


def last_cast(text, portion=NARROW):
    *_, passage = passages(text, "", STAGE, portion)
    return " ".join(sorted(i.partition(":")[2] for i in passage.sentences[-1].cast))


@pytest.mark.parametrize(
    ("text", "cast"),
    [
        ("Abe met Nora at the barn with the lamp. She smiled.", "nora"),
        ("Abe met Nora at the barn with the lamp. He dropped it.", "abe lamp"),
        ("Abe met Nora at the barn with the lamp. They left.", "abe lamp nora"),
        ("Abe met Kit at the barn. She smiled.", "kit"),
        ("Abe was fond of the barn. Nora went there.", "barn nora"),
        ("Abe loved the barn. There was no sign of Nora.", "nora"),
        ("Abe had the lamp. Nora took the rope, and coiled it.", "nora rope"),
        ("Abe had the lamp. Nora tied the rope to it.", "lamp nora rope"),
        ("Abe waited. Ben handed him the rope.", "abe ben rope"),
        ("Abe was at the door. Ben took off his hat.", "ben"),
        ("Nora waited. Kit fell, and she ran.", "kit nora"),
        ('Abe had the lamp. "I want it," said Nora.', "lamp nora"),
        ('Abe waited. "The rope is yours," said Nora.', "abe nora rope"),
        ("Abe was at the door. Ben drew a knife and killed him.", "abe ben"),
        ('Abe was at the door. "He has it," said Ben.', "abe ben"),
        ("Abe went to the barn. Nora found the lamp there.", "lamp nora"),
        ("Abe walked on. The barn was cold. He sat down.", "abe barn"),
        ("The barn was open. Nora went into it.", "barn nora"),
        ("Abe had the lamp. The wind rose over the hill.", ""),
    ],
)
def test_a_pronoun_brings_in_only_those_whom_it_fits(text, cast):
    assert last_cast(text) == cast


def test_a_pronoun_reaches_the_text_before_past_a_sentence_that_names_nothing():
    [passage] = passages("The wind rose. He took the lamp.", "Abe waited.", STAGE, NARROW)
    assert (passage.lead_in, passage.sentences[1].cast) == ("Abe waited.", {"char:abe", "obj:lamp"})


def test_for_a_capable_model_a_pronoun_may_mean_anyone():
    text = "Abe met Nora at the barn with the lamp. She smiled."
    assert last_cast(text, WIDE) == "abe barn lamp nora"


@pytest.mark.parametrize(
    "incidents",
    [
        ["Abe went to the barn.", "Nora took the lamp."],
        ["Abe went to the barn. The wind rose.", "Nora fell."],
        ["Abe offered Nora the lamp. Nora refused."],
        ['"Give me the lamp," said Abe. Nora refused.'],
        ["Abe admitted that the bridge had fallen. Nora went pale."],
        ["Abe took the lamp. Nora came to the barn. He gave it to her."],
    ],
)
def test_a_text_is_cut_between_incidents_and_never_inside_one(incidents):
    cut = passages(" ".join(incidents), "", STAGE, NARROW)
    assert [" ".join(s.text for s in passage.sentences) for passage in cut] == incidents


@pytest.mark.parametrize(
    ("text", "name"), [("Stone sat down.", "Stone"), ("Abe sat. Stone rose again.", "Abe Stone")]
)
def test_one_is_asked_about_by_the_name_that_the_text_uses(text, name):
    [passage] = passages(text, "", STAGE, NARROW)
    assert passage.names == {"char:abe": name}
