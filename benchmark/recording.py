"""Keep every raw reply, so that a run resumes, and its figures can be made again with no model."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from canonlog.engine.files.text import read_lines
from canonlog.engine.model.model import Model, Patience, Reply, Request


@dataclass
class Usage:
    calls: int = 0
    tokens: int = 0
    # An estimate, from the characters that a prompt does not share with the one before it.
    uncached_tokens: int = 0


class Recorded:
    def __init__(self, model: Model, file: Path | None) -> None:
        self.usage = Usage()
        self._model = model
        self._file = file
        self._last_prompt = ""
        self._replies: dict[str, Reply] = {}
        for line in read_lines(file) if file and file.exists() else ():
            if line.rstrip().endswith("}}"):  # A kill may have cut a line short.
                entry = json.loads(line)
                self._replies[entry["request"]] = Reply(**entry["reply"])

    @property
    def name(self) -> str:
        return self._model.name

    def complete(self, request: Request, patience: Patience) -> Reply:
        asked = json.dumps([self.name, asdict(request)], sort_keys=True)
        key = hashlib.sha256(asked.encode()).hexdigest()[:24]
        if key not in self._replies:
            self._replies[key] = self._model.complete(request, patience)
            if self._file:
                entry = json.dumps({"request": key, "reply": asdict(self._replies[key])})
                with self._file.open("a") as stream:
                    stream.write("\n" + entry)
        self._count(request, self._replies[key])
        return self._replies[key]

    def _count(self, request: Request, reply: Reply) -> None:
        prompt = json.dumps(request.messages)
        shared = len(os.path.commonprefix([prompt, self._last_prompt]))  # noqa: RUF071 - Not paths.
        read, written = reply.prompt_tokens or 0, reply.completion_tokens or 0
        self.usage.calls += 1
        self.usage.tokens += read + written
        self.usage.uncached_tokens += round(read * (1 - shared / len(prompt))) + written
        self._last_prompt = prompt
