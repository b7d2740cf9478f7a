"""A short question, after a few worked examples."""

from collections.abc import Mapping

from canonlog.engine.llm import Message


def primed(directions: str, examples: Mapping[str, str], question: str) -> list[Message]:
    """Only the last message differs from one question to the next, so the rest is cached."""
    messages: list[Message] = [{"role": "system", "content": directions}]
    for asked, answer in examples.items():
        messages += {"role": "user", "content": asked}, {"role": "assistant", "content": answer}
    return [*messages, {"role": "user", "content": question}]
