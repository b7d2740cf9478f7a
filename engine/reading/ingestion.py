"""Read a manuscript into the log, a section to an event. The log itself says where to resume."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile
from typing import Any

from canonlog.compiler import Diagnostic, passes
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.llm import Model, RecordingModel
from canonlog.engine.reading.continuity import Account, Continuity
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.sections import BREAK, Piece, Section, pieces_of, sections_of
from canonlog.engine.store import Ledger
from canonlog.engine.text import Manuscript, file_label

# A shorter paragraph, such as "No.", may recur in a text that has not been read.
_TELLING_LENGTH = 80


@dataclass
class Ingestion:
    seq: int
    sections: int = 0
    changes: int = 0
    created: list[str] = field(default_factory=list)
    # Paragraphs that an earlier run had read.
    resumed_after: int = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return passes(self.diagnostics)

    def to_json(self) -> dict[str, Any]:
        diagnostics = [found.to_json() for found in self.diagnostics]
        return {"ok": self.ok, **vars(self), "diagnostics": diagnostics}


@dataclass(frozen=True)
class _Logged:
    text: str
    seq: int
    opens_a_manuscript: bool


def ingest(
    ledger: Ledger,
    model: Model,
    manuscript: Manuscript,
    *,
    discovers: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    on_finding: Callable[[Diagnostic], None] = lambda finding: None,
) -> Ingestion:
    pieces, by = pieces_of(manuscript), f"model:{model.name}"
    with ledger.store.claim("ingest") as is_ours:
        if not is_ours:
            raise InputError("another `ingest` is at work on this world")
        logged = list(_logged(ledger))
        result = Ingestion(ledger.head().seq, resumed_after=_already_read(pieces, logged))
        noted = RecordingModel(model, "ingest")
        continuity = Continuity(Reader(noted), ledger.view, by, discovers)
        for section in sections_of(pieces, result.resumed_after):
            on_progress(section.position, len(pieces))
            turns_chapter = not section.before and bool(logged or result.sections)
            try:
                account = continuity.account(section, turns_chapter=turns_chapter)
            finally:
                noted.write_to(ledger)
            result.seq = _commit(ledger, section, account, by)
            result.sections += 1
            result.changes += len(account.changes)
            result.created += account.verdict.effect.creates
            result.diagnostics += account.findings
            for finding in account.findings:
                on_finding(finding)
    return result


def chapters_read(ledger: Ledger) -> int:
    places = filter(None, (event.about.get("ingest") for event in ledger.events()))
    return sum(1 for _ in groupby((place["file"], place["chapter"]) for place in places))


def _commit(ledger: Ledger, section: Section, account: Account, by: str) -> int:
    first = section.first
    place = {"file": first.file.name, "line": first.line, "chapter": first.title}
    doubts = (replace(d, severity="warning", file=first.file.name) for d in account.doubts)
    [receipt] = ledger.apply(
        [account.transaction],
        by,
        allow_violations=True,
        remarks=tuple(doubts),
        about={"ingest": place | {"position": section.position}},
    )
    if receipt.seq is None:
        where = f"{file_label(first.file)}:{first.line}"
        raise RejectedError(f"the reading of {where} was rejected", receipt.diagnostics)
    return receipt.seq


def _logged(ledger: Ledger) -> Iterator[_Logged]:
    for event in ledger.events():
        if place := event.about.get("ingest"):
            texts = ((event.transaction or {}).get("text") or "").split(BREAK)
            for number, text in enumerate(texts):
                yield _Logged(_flat(text), event.seq, not (number or place["position"]))


def _already_read(pieces: Sequence[Piece], logged: Sequence[_Logged]) -> int:
    """How many of the first pieces the log has. An edit among those it has is refused, since the
    edited text would be read against the state that follows it."""
    texts = [_flat(piece.text) for piece in pieces]

    def in_common(start: int) -> int:
        pairs = zip(texts, logged[start:], strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1].text, pairs))

    starts = [n for n, piece in enumerate(logged) if piece.opens_a_manuscript]
    if any(in_common(start) == len(texts) for start in starts):
        return len(texts)
    telling = {text for text in texts if len(text) >= _TELLING_LENGTH}
    known = next((n for n, piece in enumerate(logged) if piece.text in telling), None)
    if known is None:
        return next((len(logged) - n for n in starts if in_common(n) == len(logged) - n), 0)
    start = max((n for n in starts if n <= known), default=0)
    count = in_common(start)
    rest = logged[start + count :]
    if rest and not (count and rest[0].opens_a_manuscript):
        place = f"{file_label(pieces[count].file)}:{pieces[count].line}"
        raise InputError(
            f"from {place} on, the text differs from what was ingested. To read it again, run "
            f"`canonlog fork WORLD NAME --at {rest[0].seq - 1}`, and ingest with --branch NAME"
        )
    return count


def _flat(text: str) -> str:
    return " ".join(text.split())
