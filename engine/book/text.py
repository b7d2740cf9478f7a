"""Text cut to size."""

from canonlog.engine.text import ends_sentence, sentence_spans


def paragraphs(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def sentences(text: str) -> list[str]:
    return [line[start:end] for line in paragraphs(text) for start, end in sentence_spans(line)]


def whole_sentences(text: str) -> str:
    """Without an unfinished last sentence, unless that is all there is."""
    spans = sentence_spans(text)
    return text[: spans[-2][1]] if len(spans) > 1 and not ends_sentence(text) else text
