import pytest

from canonlog.engine.reading.speech import narration


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('"Go. Now," said Tom. “Why?”', "said Tom."),
        ("'I can't, Tom,' she said, at the boys' door.", "she said, at the boys' door."),
        ("Tom's dog and Ann's cat", "Tom's dog and Ann's cat"),
        ('"It goes on\n\nTom left.', "Tom left."),
        ("林说：「走吧。」", "林说："),
    ],
)
def test_speech_is_blanked_and_narration_keeps_its_place(text, left):
    assert (narration(text).strip(), len(narration(text))) == (left, len(text))
