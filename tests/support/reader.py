"""Scripted replies to the reader. They test the machinery, and never its accuracy."""

import math
import re

from tests.support.endpoint import completion

SMALL = "scripted-1b"


def member(entity_id, name=None, called=(), who=None, present=True):
    """Someone or something in the cast."""
    return "cast", {"id": entity_id, "name": name, "called": called, "who": who, "present": present}


def detail(about, note, kind="trait", by=None):
    return "details", {"about": about, "note": note, "kind": kind, "by": by}


def moves(entity_id, field, to, op="set", shown=True):
    return "changes", {"object": entity_id, "field": field, "op": op, "to": to, "shown": shown}


def conflict(against, why="They differ.", kind="trait", verdict="error"):
    """Found only if a note, or else the passage, has the words `against`."""
    return "conflicts", {"against": against, "why": why, "kind": kind, "verdict": verdict}


def looks_up(search):
    return "lookups", {"search": search}


def narrator(entity_id):
    return "narrator", entity_id


def parts_of(request):
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
    return set(schema.get("properties", ()))


def passage_of(request):
    prompt = request["messages"][1]["content"]
    return prompt.partition("Passage:\n")[2].partition("\n\n")[0]


def is_reading(request):
    return bool(parts_of(request) & {"cast", "changes", "conflicts"}) and bool(passage_of(request))


def reading(script, otherwise=None, unreal=()):
    """A capable reader. `script` maps words to what a passage holds if it has them, with those
    words as the quote. A second look finds `unreal` any flag with such words."""

    def answer(request):
        if "verdicts" in parts_of(request):
            return _verdicts(request["messages"][1]["content"], script, unreal)
        if not is_reading(request):
            return otherwise(request) if callable(otherwise) else otherwise
        passage = passage_of(request)
        found = sorted((cue for cue in script if cue in passage), key=passage.index)
        reply = _reply([(cue, *item) for cue in found for item in script[cue]], request)
        return {key: reply[key] for key in parts_of(request)}

    return answer


def _reply(items, request):
    notes = re.findall(r"^(\d+)\. (.*)", request["messages"][1]["content"], re.M)
    reply = {
        "cast": [],
        "details": [],
        "changes": [],
        "conflicts": [],
        "lookups": [],
        "narrator": None,
    }
    for cue, key, item in items:
        if key == "narrator":
            reply[key] = item
        elif key == "details" and item["about"]:
            reply["cast"].append({"id": item["about"], "details": [item | {"quote": cue}]})
        elif key == "conflicts":
            cited = [int(number) for number, note in notes if item["against"] in note]
            cited += [item["against"]] * (item["against"] in passage_of(request))
            reply[key] += [item | {"quote": cue, "against": against} for against in cited[:1]]
        else:
            reply[key].append(item | {"quote": cue})
    return reply


def _verdicts(prompt, script, unreal):
    words = {
        cue: item["verdict"] for cue in script for key, item in script[cue] if key == "conflicts"
    } | dict.fromkeys(unreal, "unreal")
    verdicts = []
    for number, flag in enumerate(re.split(r"(?m)^Flag \d+\n", prompt)[1:], start=1):
        later = flag.rpartition("\nLater")[2]
        verdict = next(
            (word for cue, word in words.items() if cue in later and word != "error"), "error"
        )
        verdicts.append({"flag": number, "why": "", "verdict": verdict})
    return {"verdicts": verdicts}


def answering(shown_by, otherwise=None):
    """A small reader. `shown_by` maps a question to words of the text that make it a yes."""

    def answer(request):
        if not request.get("logprobs"):
            return otherwise(request) if callable(otherwise) else otherwise
        passage, _, question = request["messages"][-1]["content"].rpartition("\n")
        words = shown_by.get(question)
        return with_odds(0.99 if words and words in passage else 0.01)

    return answer


def with_odds(yes):
    reply = completion("Yes" if yes > 0.5 else "No", finish="length")
    odds = [{"token": t, "logprob": math.log(p)} for t, p in (("Yes", yes), ("No", 1 - yes))]
    reply.body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": odds}]}
    return reply
