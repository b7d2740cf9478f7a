"""Tell what a narrator says from what characters do."""

import re

# A speech that runs on into the next paragraph is not closed, and opens there again.
_UNTIL = r"(?:(?!\n\s*\n)[^{0}])*[{0}]?".format
_SPEECH = re.compile(
    "|".join(
        [
            *(
                opener + _UNTIL(closer)
                for opener, closer in ('""', "“”", "„“", "«»", "「」", "『』")
            ),
            # A single mark is an apostrophe, unless it starts a word or follows punctuation.
            r"(?<!\w)['‘]\w(?:(?!\n\s*\n).){0,2000}?[^\w\s]['’](?!\w)",
        ]
    ),
    re.DOTALL,
)


def narration(text: str) -> str:
    """The text with each speech blanked, so that places in it stay as they are."""
    return _SPEECH.sub(lambda speech: " " * len(speech[0]), text)
