"""A scripted OpenAI-compatible endpoint on loopback. It is no model: it says what it is told."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from canonlog.engine.llm import Request, RetryBudget

USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}


@dataclass
class Http:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


class Hang:
    """No answer until the endpoint is closed."""


class Drop:
    """The connection is closed with no answer."""


def completion(content, finish="stop", usage=USAGE, **message):
    message = {"role": "assistant", "content": content, **message}
    body = {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
    return Http(200, body | ({"usage": usage} if usage else {}))


def error(status, message, headers=None, **details):
    return Http(status, {"error": {"message": message, **details}}, headers or {})


class Endpoint:
    """Each step of a script is text, JSON data, an `Http`, `Hang`, `Drop`, or a function from the
    request's body to one of these. The last step is repeated. `routes` has a step for each
    path that is answered apart from the script, and is not recorded."""

    def __init__(self):
        self.requests = []
        self.headers = []
        self.routes = {}
        self._script = [error(400, "the test gave no script")]
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.flags = ["--model", "scripted", "--base-url", self.url]
        self.settings = {"model": "scripted", "base_url": self.url}
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def script(self, *steps):
        self._script = list(steps)

    def said(self, index=-1):
        """All the words of one request."""
        return "\n".join(message["content"] for message in self.requests[index]["messages"])

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _route(self, path, request):
        step = self.routes.get(path, error(404, "there is no such path"))
        step = step(request) if callable(step) else step
        return step if isinstance(step, Http) else Http(200, step)

    def _answer(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            step = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        if callable(step) and step not in (Hang, Drop):
            step = step(request)
        if step is Hang:
            self._closed.wait()
        if step in (Hang, Drop):
            return None
        if isinstance(step, Http):
            return step
        return completion(step if isinstance(step, str) else json.dumps(step))

    def _handler(self):
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send(endpoint._route(self.path, None))

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if self.path in endpoint.routes:
                    self.send(endpoint._route(self.path, request))
                else:
                    self.send(endpoint._answer(request, self.headers))

            def send(self, answer):
                if answer:
                    body = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
                    self.send_response(answer.status)
                    sent = {
                        "Content-Type": "application/json",
                        "Content-Length": len(body.encode()),
                    }
                    for name, value in (sent | answer.headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body.encode())

            def log_message(self, *arguments):
                pass

        return Handler


def ask(model, schema=None, limit=100, said="Hello.", **options):
    request = Request([{"role": "user", "content": said}], schema, limit, **options)
    return model.complete(request, RetryBudget())
