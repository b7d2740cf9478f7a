"""The record of model calls that is kept beside the log."""

from typing import Any

from canonlog.engine.model.model import Model, Reply


def call_note(model: Model, reply: Reply, purpose: str, attempt: int) -> dict[str, Any]:
    return {
        "model": model.name,
        "purpose": purpose,
        "attempt": attempt,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "seconds": reply.seconds,
    }
