"""The small word classes of English. They spare a model questions: other languages get more."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HE = _words("he him his himself")
SHE = _words("she her hers herself")
IT = _words("it its")
THEY = _words("they them their themselves")
ADDRESSEE = _words("we us our you your yours")
PRONOUNS = HE | SHE | IT | THEY | ADDRESSEE | _words("i me my myself")
EVERY = _words("all each every any")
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
DETERMINERS = _words("a an the this his her their my your our its s")
PARTICLES = _words("up down off out over away back here there someone something another")
JOINERS = _words("and but then so while whilst before after until where when once who as")
# An opening that tells what came first: "two days later", "after locking the door".
PRELUDE = re.compile(
    r"((?:[\w-]+ ){2,4}later|(?:on )?the (?:next|following) \w+|(?:after|having) [^,]+(?=,))"
    r",? (?=\w+ \w)",
    re.IGNORECASE,
)
REQUEST_OPENERS = _words("i we you please let")
NUMBER_WORDS = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand million half couple dozen week fortnight"
)
CALENDAR = _words(
    "january february march april may june july august september october november december monday "
    "tuesday wednesday thursday friday saturday sunday yesterday tomorrow"
)
ISO_DATE = re.compile(r"\d{4}-\d\d")
# "t" is what is left of "n't".
NEGATIONS = _words("not t never cannot nobody neither almost nearly")
# What comes after one of these need not have happened.
HEDGES = _words(
    "if unless maybe perhaps will ll would could should might may must can shall "
    "want wish hope long yearn dream dreamt imagine fear expect tempt pretend "
    "plan intend mean meant prepare consider contemplate think thought wonder debate hesitate "
    "try attempt fail forget forgot refuse decline resist "
    "offer promise vow swear swore threaten propose suggest "
    "ask beg plead demand request urge invite dare forbid"
)
POLITE_HEDGES = _words("want wish would could can")
PHRASAL_HEDGES = (("hold", "out"), ("held", "out"), ("reach", "for"), ("about", "to"))
# After one of these, "to go" means that one went.
SUCCESS_VERBS = _words("manage proceed happen choose chose bend bent stoop kneel knelt stop pause")
# What is done, when nothing changes.
INERT_VERBS = HEDGES | _words(
    "other nothing none not almost look see watch show keep stay hold feel say"
)

_FIRST_VERB = re.compile(r"([^{]*\{\w+\} )(are|[a-z]+s)\b(.*)", re.DOTALL)
_ARTICLE = re.compile(r"\A(?:the|an?)\s+(?=\S)", re.IGNORECASE)


def without_article(name: str) -> str:
    """Remove a leading "the", "a" or "an"."""
    return _ARTICLE.sub("", name)


def denied(template: str) -> str:
    """Negate a statement in the present tense, whose subject ends with a `{slot}`."""
    if not (found := _FIRST_VERB.match(template)):
        return f"it is not so that {template}"
    start, verb, rest = found.groups()
    if verb in ("is", "was", "are"):
        return f"{start}{verb} not{rest}"
    stem = re.sub(r"(?<=\w\w)ies$", "y", verb) if verb != "has" else "have"
    return f"{start}does not {re.sub(r'(?:(?<=ss|sh|ch)e|(?<=[xo])e)?s$', '', stem)}{rest}"


def is_form_of(word: str, base: str) -> bool:
    """Tell whether `word` is `base`, or a regular inflection of it."""
    if not word.startswith(base[:-1]):
        return False
    stems = base, base.removesuffix("e"), base + base[-1], re.sub("y$", "i", base)
    inflected = (stem + ending for stem in stems for ending in ("es", "ed", "ing"))
    return (
        word in (base, f"{base}s") or (len(base) > 2 and word in inflected) or word == f"{base}es"
    )


def is_english(words: list[str]) -> bool:
    """Guess whether words are English, of which function words make up a third or more."""
    return sum(word in FUNCTION_WORDS for word in words) * 6 >= len(words)


def numbers_in(text: str) -> list[int]:
    """List the whole numbers that prose states, in figures or in English words, once each."""
    from canonlog.engine.text.manuscript.headings import leading_numeral  # Slow to import.

    found, end = [], 0
    for word in re.finditer(r"(?<![\w.,])\d+(?:,\d{3})*(?![.,]?\d)|\b[^\W\d]+", text):
        if word[0][0].isdigit():
            found.append(int(word[0].replace(",", "")))
        elif word.start() >= end and word[0].lower() in NUMBER_WORDS:
            rest = text[word.start() :]
            if (numeral := leading_numeral(rest)) and numeral.style == "words":
                found.append(numeral.value)
                end = len(text) - len(numeral.rest)
    return list(dict.fromkeys(found))
