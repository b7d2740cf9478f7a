"""Scripted answers to the reader's questions. They test the machinery, and never its accuracy."""

import math
import re

from tests.support.endpoint import completion

SMALL, CAPABLE = "scripted-1b", "scripted"


def asked(endpoint):
    return [question for request in endpoint.requests for question in questions_in(request)]


def questions_in(request):
    prompt = request["messages"][-1]["content"]
    if "\nQuestions:\n" in prompt:
        return re.findall(r"^\d+\. (.*)", prompt.rpartition("\nQuestions:\n")[2], re.M)
    return [prompt.rpartition("\n")[2]]


def answering(shown_by, otherwise=None):
    """`shown_by` maps a question to words of the sentence that makes it a yes; a final ? on the
    words makes it a maybe. It answers in whichever way it is asked."""

    def answer(request):
        prompt = request["messages"][-1]["content"]
        if request.get("logprobs"):
            return _singly(prompt, shown_by)
        if "\nQuestions:\n" not in prompt:
            return otherwise(request) if callable(otherwise) else otherwise
        sentences = re.findall(r"^\[(\d+)] (.*)", prompt, re.M)
        answers = []
        for number, line in enumerate(questions_in(request), start=1):
            after, question = re.fullmatch(r"(?:After sentence (\d+): )?(.*)", line).groups("0")
            if words := shown_by.get(question):
                later = (int(n) for n, s in sentences[int(after) :] if words.rstrip("?") in s)
                verdict = "unsure" if words.endswith("?") else "yes"
                answers += [{"question": number, "answer": verdict, "sentence": n} for n in later]
        return {"answers": answers}

    return answer


def _singly(prompt, shown_by):
    passage, _, question = prompt.rpartition("\n")
    words = shown_by.get(question)
    return with_odds(0.99 if words and words in passage else 0.01)


def with_odds(yes):
    reply = completion("Yes" if yes > 0.5 else "No", finish="length")
    odds = [{"token": t, "logprob": math.log(p)} for t, p in (("Yes", yes), ("No", 1 - yes))]
    reply.body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": odds}]}
    return reply
