"""A simulated model, and an OpenAI-compatible endpoint on loopback that serves it.

It fills each schema with made-up words, finds no conflict and mends nothing. Its prose follows
from a beat's plan alone, so a book comes out the same however it is run.
"""

import json
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from typing import Any

from canonlog.benchmark.book.simulated_reader import cast_noted, changes_stated
from canonlog.engine.llm import estimate_tokens, size_of

_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_WORDS = random.Random(0).sample([a + b for a, b in product(_SYLLABLES, repeat=2)], 2000)
_GOAL = re.compile(r"^- (\S+)\.(\w+) (becomes|gains|loses) (.+)$", re.M)
# For a field: its action, and the parameters for the entity and the value.
_VERBS = {
    "location": ("go", "who", "to"),
    "holder": ("take", "thing", "who"),
    "knows": ("learn", "who", "fact"),
}
_ORDERS = r"^As the passage begins:(?:\n- .*)*|^(?:This passage:|It |The author|Go on|Told from).*"
_OUTCOMES = re.compile(r"^Let the reader see.*\n((?:- .*\n)+)", re.M)

_KINDS = {"changes": "reading", "conflicts": "continuity", "edits": "mending"}
_KINDS |= {"retcons": "retcons", "sentences": "review", "summary": "summary"}

MODEL = "simulated"


def reply_to(messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any] | None) -> str:
    """Make up the reply to a planning, writing or reading request."""
    prompt = "\n".join(message["content"] for message in messages)
    if schema is None:
        return _ReplyMaker(prompt, {}).prose()
    return json.dumps(_ReplyMaker(prompt, schema).document())


def kind_of(schema: Mapping[str, Any] | None) -> str:
    """Tell from its schema whether a request is for a `beat`, or what else it is for."""
    if schema is None:
        return "beat"
    return next((_KINDS[key] for key in _KINDS if key in schema["properties"]), "planning")


class _ReplyMaker:
    def __init__(self, prompt: str, schema: Mapping[str, Any]) -> None:
        self._prompt, self._schema = prompt, schema
        self._random = random.Random(prompt)

    def prose(self) -> str:
        # What a writer recalls depends on the order of the work, and this one's words must not.
        self._random = random.Random(repr(re.findall(_ORDERS, self._prompt, re.M)))
        target = int(re.findall(r"in about (\d+) words", self._prompt)[-1])
        listed = _OUTCOMES.search(self._prompt)
        shown = [f"So {line[2:]}." for line in (listed[1].splitlines() if listed else ())]
        ending = re.findall(r"^It closes: (.*)", self._prompt, re.M)
        left = target - len(" ".join([*shown, *ending]).split())
        paragraphs = [self._text(min(left - done, 60)) for done in range(0, left, 60)]
        return "\n\n".join([*paragraphs, " ".join([*shown, *ending])]).strip()

    def document(self) -> Any:
        if kind_of(self._schema) != "planning":
            found: dict[str, Any] = {
                "changes": list(changes_stated(self._prompt)),
                "cast": cast_noted(self._prompt),
                **dict.fromkeys(["narrator", "plan", "summary", "title"]),
            }
            return {key: found.get(key, []) for key in self._schema["properties"]}
        data = self._fill(self._schema, "")
        parts = data.get("beats") or data.get("chapters") or data.get("arcs") or []
        keys = ("actions", "state_changes") if "beats" in data else ("key_actions", "key_changes")
        if parts and any(key in parts[0] for key in keys):
            goals = list(self._goals())
            handovers = self._handover(data) if "chapters" in data else []
            for part, changes in zip(
                parts, self._spread(goals, handovers, len(parts)), strict=True
            ):
                steps = changes or self._something_learned()
                calls = [self._as_call(change) for change in steps]
                raw = [change for change, call in zip(steps, calls, strict=True) if not call]
                made = zip(keys, (list(filter(None, calls)), raw), strict=True)
                part |= {key: own for key, own in made if own or key in part}
        return data

    def _as_call(self, change: Mapping[str, Any]) -> dict[str, Any] | None:
        """The action that makes a change, if the prompt offers one."""
        name, subject, value = _VERBS.get(change["field"], ("", "", ""))
        if not name or f"- {name}(" not in self._prompt or not change["to"]:
            return None
        return {"name": name, "args": {subject: change["object"], value: change["to"]}}

    def _fill(self, schema: Mapping[str, Any], key: str) -> Any:
        if "$ref" in schema:
            return self._fill(self._schema["$defs"][schema["$ref"].rpartition("/")[2]], key)
        if "anyOf" in schema:
            return self._fill(schema["anyOf"][0], key)
        if "enum" in schema:
            return self._random.choice(schema["enum"])
        if schema["type"] == "object":
            return {name: self._fill(part, name) for name, part in schema["properties"].items()}
        if schema["type"] == "array":
            counts = {"entities": 3}
            count = counts.get(key, schema["maxItems"])
            return [self._fill(schema["items"], key) for _ in range(count)]
        if schema["type"] != "string":
            return {"boolean": True, "null": None}.get(schema["type"], 1)
        if key in ("name", "symbol", "restricted_words"):
            return "".join(self._random.choices(_SYLLABLES, k=4)).title()
        if "pattern" in schema:
            return next(
                text for text in ("en", "1", "2000-01-01") if re.match(schema["pattern"], text)
            )
        return self._text(schema["maxLength"] // 10)  # About half of what is allowed.

    def _goals(self) -> Iterator[dict[str, Any]]:
        for entity_id, name, verb, value in _GOAL.findall(self._prompt):
            op = {"gains": {"op": "append"}, "loses": {"op": "remove"}}.get(verb, {})
            to = value if ":" in value and value[0] != '"' else json.loads(value)
            yield {"object": entity_id, "field": name, **op, "to": to}

    def _handover(self, data: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Of a thing that is this arc's own, to someone who first meets its holder."""
        for thing, start in data.get("start", {}).items():
            if (giver := start.get("holder")) and (places := self._shown("loc")):
                taker, place = self._random.choice(self._shown("char")), self._random.choice(places)
                return [
                    _to(giver, "location", place),
                    _to(taker, "location", place),
                    _to(thing, "holder", taker),
                ]
        return []

    def _spread(
        self, goals: list[dict[str, Any]], handover: list[dict[str, Any]], count: int
    ) -> list[list[dict[str, Any]]]:
        parts: list[list[dict[str, Any]]] = [[] for _ in range(count)]
        parts[0] += handover
        if passed := next((goal for goal in goals if goal["field"] == "holder"), None):
            giver = re.findall(rf"^{passed['object']} .*holder=(\S+)", self._prompt, re.M)
            places = [goal["to"] for goal in goals if goal["field"] == "location"]
            place = (places or self._shown("loc"))[0]
            parts[0] += [*(_to(who, "location", place) for who in (*giver, passed["to"])), passed]
        for index, goal in enumerate(g for g in goals if not passed or g["field"] == "knows"):
            parts[-1 - index % count].append(goal)
        return parts

    def _something_learned(self) -> list[dict[str, Any]]:
        people, facts = self._shown("char"), self._shown("fact")
        is_bounced = "was rejected" in self._prompt
        if is_bounced or not (people and facts) or self._random.random() < 0.5:
            return []
        change = {"object": self._random.choice(people), "field": "knows", "op": "append"}
        return [change | {"to": self._random.choice(facts)}]

    def _shown(self, type_name: str) -> list[str]:
        return re.findall(rf"^{type_name}:\S+", self._prompt, re.M)

    def _text(self, words: int) -> str:
        chosen = self._random.choices(_WORDS, k=words)
        return " ".join(
            " ".join(chosen[n : n + 12]).capitalize() + "." for n in range(0, words, 12)
        )


def _to(entity_id: str, field: str, value: str) -> dict[str, Any]:
    return {"object": entity_id, "field": field, "to": value}


@dataclass
class Simulation:
    """A simulated endpoint's settings, and counts of what it has been asked.

    A spoilt reply is cut off. Tokens are the engine's own estimate, with the schema counted in.
    """

    seconds_per_token: float = 0
    spoilt_share: float = 0
    calls: int = 0
    spoilt: int = 0
    largest_planning_prompt: int = 0
    largest_call: int = 0
    _seen: Counter[int] = field(default_factory=Counter)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Answer a chat completion request, taking as long as its tokens would."""
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        text = reply_to(request["messages"], schema)
        prompt, completion = size_of(request["messages"]), estimate_tokens(text)
        # The estimate would count each mark of a schema, where tokenizers join them in runs.
        prompt += len(json.dumps(schema, separators=(",", ":"))) // 3 if schema else 0
        with self._lock:
            self._seen[hash(text)] += 1
            draw = random.Random(f"{self._seen[hash(text)]} {request['messages']}").random()
            is_spoilt = draw < self.spoilt_share
            self.calls, self.spoilt = self.calls + 1, self.spoilt + is_spoilt
            self.largest_call = max(self.largest_call, prompt + completion)
            if kind_of(schema) == "planning":
                self.largest_planning_prompt = max(self.largest_planning_prompt, prompt)
        time.sleep(completion * self.seconds_per_token)
        message = {"role": "assistant", "content": text[:-5] if is_spoilt else text}
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": "length" if is_spoilt else "stop",
        }
        usage = {"prompt_tokens": prompt, "completion_tokens": completion}
        return {"choices": [choice], "usage": usage}


@contextmanager
def serving(simulation: Simulation) -> Iterator[str]:
    """Serve a simulation on loopback, and yield its base URL."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(simulation.answer(request)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
