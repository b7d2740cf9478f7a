"""The closed word classes of English. They only spare questions: other languages get more."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = _words(
    "i me my myself we us our you your he him his himself she her hers herself it its "
    "they them their themselves"
)
AUXILIARIES = _words("is are was were be been has have had do does did")
_CONNECTIVES = _words(
    "a an the this that these those and or but not no of to in into on at by for from with as s "
    "what who which where when how only"
)
FUNCTION_WORDS = PRONOUNS | AUXILIARIES | _CONNECTIVES


def is_english(words: list[str]) -> bool:
    """Function words make up a third or more of English prose."""
    return sum(word in FUNCTION_WORDS for word in words) * 6 >= len(words)
