"""The closed word classes of English. They only spare questions: other languages get more."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HE = _words("he him his himself")
SHE = _words("she her hers herself")
IT = _words("it its")
THEY = _words("they them their themselves")
ADDRESSEE = _words("we us our you your yours")
PRONOUNS = HE | SHE | IT | THEY | ADDRESSEE | _words("i me my myself")
OBJECTS = _words("him her them")
INTO_IT = re.compile(r"\b(?:into|inside|towards?) it\b", re.IGNORECASE)
# These may mean a name in their own clause.
OWN_CLAUSE = _words("his himself herself its their themselves")
CLAUSE_BREAK = re.compile(r"[,;:—]|\b(?:and|but|that|who|which|when|while|until|though)\b")
AUXILIARIES = _words("is are was were be been has have had do does did")
_CONNECTIVES = _words(
    "a an the this that these those and or but not no of to in into on at by for from with as s "
    "what who which where when how only"
)
FUNCTION_WORDS = PRONOUNS | AUXILIARIES | _CONNECTIVES


def is_english(words: list[str]) -> bool:
    """Function words make up a third or more of English prose."""
    return sum(word in FUNCTION_WORDS for word in words) * 6 >= len(words)
