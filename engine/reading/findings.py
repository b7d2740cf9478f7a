"""A finding: a continuity error in plain words, with both its quotes. And an author's dismissal."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

from canonlog.compiler import Diagnostic, show
from canonlog.engine.errors import InputError
from canonlog.engine.reading.canon import CanonSection, Citation
from canonlog.engine.reading.reading import ObservedChange
from canonlog.engine.store import Ledger
from canonlog.engine.text import words

NOT_READ = "not-read"

_ID = re.compile(r"[0-9a-f]{8}")


@dataclass(frozen=True, slots=True)
class Finding(Diagnostic):
    """A diagnostic about a sentence of a text, its `quote`, which is at odds with another."""

    kind: str | None = None
    chapter: int | None = None
    # The part of the quote that is at fault.
    words: str | None = None
    against: Citation | None = None

    @property
    def id(self) -> str:
        """A name that follows from the sentence alone, and so outlasts edits around it."""
        return hashlib.sha256(" ".join(words(self.quote or "")).encode()).hexdigest()[:8]

    @classmethod
    def of(cls, diagnostic: Diagnostic) -> Self:
        """Make a finding of one of the compiler's diagnostics."""
        return cls(**_common_fields(diagnostic))

    @classmethod
    def all_in(cls, entry: CanonSection) -> Iterator[Self]:
        """Yield the findings that a section was stored with."""
        for stored in entry.record.get("findings", ()):
            own = {key: value for key, value in stored.items() if key != "id"}
            yield cls.from_json(
                own | {"against": own.get("against") and Citation(**own["against"])}
            )

    def at(self, sentence: Citation) -> Self:
        """Give it a sentence, and that sentence's place."""
        quote, chapter, line, file = sentence.quote, sentence.chapter, sentence.line, sentence.file
        return replace(self, quote=quote, chapter=chapter, line=line, file=file)

    def is_same_error(self, other: "Finding") -> bool:
        """Tell whether two are of one sentence, and share their words or their other quote."""
        a, b = self.words, other.words
        are_apart = a and b and a not in b and b not in a and self.against != other.against
        return (self.quote, self.line) == (other.quote, other.line) and not are_apart

    def plain(self) -> Diagnostic:
        """Give only what any diagnostic has, as an event or a receipt keeps it."""
        return Diagnostic(**_common_fields(self))

    def to_json(self) -> dict[str, Any]:
        against = {"against": self.against.to_json()} if self.against else {}
        return {"id": self.id} | Diagnostic.to_json(self) | against


def _common_fields(diagnostic: Diagnostic) -> dict[str, Any]:
    return {each.name: getattr(diagnostic, each.name) for each in fields(Diagnostic)}


class Suspect(NamedTuple):
    """A finding before its second look, its sentence, and any change and rule that raised it."""

    finding: Finding
    sentence: Citation
    change: ObservedChange | None = None
    rule: str | None = None

    def placed(self, message: str = "") -> Finding:
        """Give the finding at its sentence, with its rule and perhaps in better words."""
        message = message or self.finding.message
        worded = replace(self.finding, message=f"{self.rule}. {message}" if self.rule else message)
        return worded.at(self.sentence)


def dismiss(ledger: Ledger, ids: Iterable[str], *, undo: bool = False) -> None:
    """Have findings left out from now on, on every branch. With `undo`, have them shown again."""
    ids = [each.lower() for each in ids]
    if wrong := next((each for each in ids if not _ID.fullmatch(each)), None):
        raise InputError(f"{show(wrong)} is not a finding's ID, which is 8 letters and digits")
    ledger.note("dismissals", {"findings": ids, "dismissed": not undo})


def still_open(ledger: Ledger, findings: Iterable[Finding]) -> list[Finding]:
    """Leave out the findings that were dismissed. A text that was not read cannot be."""
    with ledger.store.reading():
        notes = list(ledger.store.notes.read("dismissals"))
    is_dismissed = {each: note["dismissed"] for note in notes for each in note["findings"]}
    return [each for each in findings if each.code == NOT_READ or not is_dismissed.get(each.id)]
