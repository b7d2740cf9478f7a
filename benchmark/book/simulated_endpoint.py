"""The simulated model behind an OpenAI-compatible endpoint on loopback."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from canonlog.benchmark.book.simulated_model import kind_of, reply_to
from canonlog.engine.llm import estimate_tokens, size_of

MODEL = "simulated"


@dataclass
class Simulation:
    """A reply takes as long as its tokens do. A spoilt one takes as long, and is cut off.

    Tokens are counted by the engine's own estimate, which leans high. A prompt includes its schema.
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
    """Gives the base URL."""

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
