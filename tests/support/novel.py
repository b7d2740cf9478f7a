"""A tiny story, and what a scripted reader finds in it."""

from tests.support.reader import conflict, detail, member, moves, narrator

BONES, JIM, CHART = "char:the-captain", "char:jim", "obj:the-chart"

ARRIVAL = "I am Jim. The captain came in June,\nwith a cut on his left cheek. He kept the chart."
NAMING = "A stranger called him Billy Bones. The sailor told Jim that the chart was forged."
DEATH = "The captain died at noon. Jim took the chart."
WRONG_CHEEK = "I remembered the scar on his right cheek."
RISEN = "The captain laughed."
RAIN = "It rained all day."

SCRIPT = {
    "I am Jim": [member(JIM, "Jim", who="The boy at the inn"), narrator(JIM)],
    "The captain came": [member(BONES, "the captain"), detail(None, "It is June.", "time")],
    "cut on his left cheek": [detail(BONES, "The captain has a cut on his left cheek.")],
    "kept the chart": [member(CHART, "the chart"), moves(CHART, "holder", BONES)],
    "called him Billy Bones": [member(BONES, "Billy Bones", ["The sailor", "Long Tom", "him"])],
    "chart was forged": [
        member(JIM),
        member("fact:forged", "the chart is forged"),
        detail("fact:forged", "The chart is a forgery.", "knowledge", by=BONES),
        moves(JIM, "knows", "fact:forged", "append"),
    ],
    "died at noon": [moves(BONES, "alive", False), detail(BONES, "Billy Bones died.", "event")],
    "Jim took the chart": [moves(CHART, "holder", JIM)],
    "his right cheek": [conflict("left cheek", "The cut was on the left cheek.")],
    "The captain laughed": [moves(BONES, "alive", True, shown=False)],
}


def manuscript(chapters, first=1):
    """Markdown, in which a chapter of one line stands four lines after the one before."""
    return "".join(f"# Chapter {n}\n\n{text}\n\n" for n, text in enumerate(chapters, start=first))


def findings(done):
    return [(found["code"], found["chapter"], found["line"]) for found in done.json["diagnostics"]]
