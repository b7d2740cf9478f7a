import pytest
from hypothesis import given
from hypothesis import strategies as st

from canonlog.engine.text import count_words, ends_sentence, sentence_spans


@pytest.mark.parametrize(
    "marked",
    [
        "It was\nlate. |So was I. |Then he left.",
        "Dr. Rao met J. R. Hartley at St. Luke’s. |Mrs.\nDobbs did not.",
        "He said no. |She was ill. |It was at No. 5, for 3.50 a night. |He didn't. |Fine.",
        '"Go!" she said. |"Why?" Tom asked. |"Now!" |Tom ran.',
        "“Who?” Mr. Pell quietly asked. |“I sold it. |In March.” |She stared.",
        "'Don't,' he said. |The boys' dog ran. |*It hid.* |(So did I.) |Good.",
        "Wait... what? |Well . . . perhaps. |See example.com today!",
        "No stop\n \n|and a new paragraph",
        "Ask the Dr.\n\n|He knows.",
        "他走了。|“快走！”她说。|你好吗？|“好……好吧。”|门开了。",
        "「行け！」と彼女は言った。|雨だった。",
        "„Geh!“ sagte sie. |« Non ! » dit-il. |— Vai! — disse ele. |¿Qué?",
        "Он ушёл. |А. С. Пушкин остался. |यह घर है। |هل أنت هنا؟ |نعم.",
    ],
)
def test_sentences_end_at_the_bars(marked):
    text = marked.replace("|", "")
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert found == [sentence.strip() for sentence in marked.split("|")]


@given(st.text('aI .!?…"”“»\n。他'))
def test_spans_cover_everything_but_white_space_in_order(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "ends"), [("“Go.” ", True), ("好。", True), ("Mr. Pell", False), ("", False)]
)
def test_whether_a_text_ends_a_sentence(text, ends):
    assert ends_sentence(text) is ends


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The old sea-dog didn't pay 3.50.", 6),
        ("one--two—three...four–five – * * *", 5),
        ("他走了。“快走！”", 5),
        ("コーヒーを飲む", 7),
        ("Tom说OK，fine", 4),
        ("그는 집에 갔다. यह घर है।", 6),
        ("", 0),
    ],
)
def test_words_are_counted_as_writers_count_them(text, words):
    assert count_words(text) == words
