"""Books for tests: a simulated model that can be overruled, and a plan for the worked world."""

import json
from pathlib import Path

from canonlog.benchmark.book.simulation import Simulation, kind_of, reply_to
from canonlog.engine.book import BookState, RunOptions, load_plan, read_tree, start_book
from canonlog.engine.book.run import Run
from canonlog.engine.llm import TIERS, Capabilities, Reply
from canonlog.engine.store import Ledger
from tests.support.endpoint import Http
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change

FIRST, SECOND = "arc-1/chapter-1", "arc-1/chapter-2"
HANDOVER, ASIDE = f"{FIRST}/beat-1", f"{FIRST}/beat-2"
PASSING_ON, SECRET = f"{SECOND}/beat-1", f"{SECOND}/beat-2"
FILLER = "The rain fell on the roofs all that evening, and nobody in the street had much to say."


class Simulated:
    """`overrule` gets a call's kind, prompt and simulated reply, and may give another."""

    capabilities = Capabilities()

    def __init__(self, overrule=lambda kind, prompt, text: None, name="simulated"):
        self.name, self.requests, self.overrule = name, [], overrule

    def complete(self, request, patience):
        self.requests.append(request)
        text = reply_to(request.messages, request.schema)
        other = self.overrule(kind_of(request.schema), said(request), text)
        if isinstance(other, Reply):
            return other
        return Reply(
            text if other is None else other if isinstance(other, str) else json.dumps(other)
        )

    def prompts(self, kind):
        return [said(request) for request in self.requests if kind_of(request.schema) == kind]


class Small(Simulated):
    """A small model, which says yes to the one closed question that it `affirms`."""

    capabilities = Capabilities(is_small=True)

    def __init__(self, overrule, affirms):
        super().__init__(overrule, "simulated-1b")
        self.affirms = affirms

    def complete(self, request, patience):
        if request.wants_odds:
            return Reply("yes" if self.affirms in request.messages[-1]["content"] else "no")
        return super().complete(request, patience)


def replanning(*replies):
    """Its plans are these, in turn: each a list of beats, a whole reply, or an error to raise."""
    waiting = list(replies)

    def overrule(kind, prompt, text):
        if kind != "planning":
            return None
        if isinstance(reply := waiting.pop(0), BaseException):
            raise reply
        return {"beats": reply} if isinstance(reply, list) else reply

    return Simulated(overrule)


def is_about(instruction, prompt):
    """Whether a prompt is for the beat with these words. Later ones recall them too."""
    return instruction in prompt.partition("\nThis passage: ")[2].partition("\n")[0]


def writing(instruction, *replies):
    """Overrules one beat's drafts in turn, and then no more."""
    left = list(replies)

    def overrule(kind, prompt, text):
        return left.pop(0) if kind == "beat" and is_about(instruction, prompt) and left else None

    return Simulated(overrule)


def mending(model, old, new):
    """The same model, which mends any passage with one edit."""
    edits = {"edits": [{"old": old, "new": new}]}
    return Simulated(
        lambda kind, *rest: edits if kind == "mending" else model.overrule(kind, *rest)
    )


def said(request):
    return "\n".join(message["content"] for message in request.messages)


def simulated(request):
    """A step for the scripted endpoint."""
    return Http(200, Simulation().answer(request))


def begin(ledger, words=1200, plan=None, **brief):
    start_book(
        ledger,
        {"premise": "A key passes from hand to hand.", "words": words, "beat_words": 600, **brief},
    )
    if plan:
        load(ledger, plan)
    return ledger


def load(ledger, plan, **options):
    return load_plan(head(ledger), plan, "user", **options)


def head(ledger):
    """The ledger of the branch that the world is now on."""
    return Ledger.open(ledger.store)


def current(ledger):
    return BookState(head(ledger))


def tree(ledger):
    return read_tree(head(ledger))


def texts(ledger):
    return {node.path: node.text for node in tree(ledger).beats()}


def run(ledger, model=None, prices=None, **options):
    models = model if isinstance(model, dict) else dict.fromkeys(TIERS, model or Simulated())
    return Run(current(ledger), models, RunOptions(**{"workers": 1} | options), prices or {}).go()


def beat(instruction, *steps, **rest):
    """Each step is a change or a call."""
    calls = (
        {"actions": [s for s in steps if "args" in s]} if any("args" in s for s in steps) else {}
    )
    changes = [step for step in steps if "args" not in step]
    return {"instruction": instruction, "words": 60, **calls, "state_changes": changes, **rest}


def key_plan():
    """The key goes from Lin to Shen Yan to Mei."""
    first = [
        beat("Lin Zheng hands it over.", change(KEY, "holder", SHEN)),
        beat("Zhao Qi waits.", closing="The ferry leaves."),
    ]
    second = [
        beat("Mei is given it.", change(KEY, "holder", MEI)),
        beat("Zhao Qi broods.", entities=["fact:vault-empty", LIN, ZHAO], viewpoint=LIN),
    ]
    chapters = [{"title": "Dusk", "beats": first}, {"title": "Dawn", "beats": second}]
    metadata = {"title": "The Key", "language": "en"}
    return {"metadata": metadata, "macro_arc": [{"title": "All", "chapters": chapters}]}


def beats_of(plan, chapter):
    return plan["macro_arc"][0]["chapters"][chapter]["beats"]


def save(plan, name="plan.json"):
    Path(name).write_text(json.dumps(plan))
    return name
