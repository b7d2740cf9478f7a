"""Read prose: who is in it, what it states and changes, and where it contradicts what came before.

Start at `reader.py`, which puts one passage to a model and keeps only what has a true quote.
`ingestion.py` reads a manuscript into the log, and `linting.py` reads a draft against it. Both look
for errors through `checking.py`, which is shown the `evidence.py` that `canon.py` can find.
"""

from canonlog.engine.reading.annotation import annotate
from canonlog.engine.reading.answering import StoryAnswer, answer_question
from canonlog.engine.reading.bible import bible_markdown, write_bible
from canonlog.engine.reading.canon import Canon, Citation, CitedDetail, TextIndex
from canonlog.engine.reading.checking import EXCERPT_TOKENS
from canonlog.engine.reading.corrections import correction_of, merge_entities
from canonlog.engine.reading.evidence import Note, detail_note, gather_evidence
from canonlog.engine.reading.fields import (
    StateCopy,
    nameable_types,
    readable,
    reading_settings,
    wording_of,
)
from canonlog.engine.reading.findings import NOT_READ, Finding, dismiss
from canonlog.engine.reading.ingest_plan import IngestEstimate, IngestOptions, IngestPlan
from canonlog.engine.reading.ingestion import Ingestion, IngestListener, ingest
from canonlog.engine.reading.linting import Lint, lint
from canonlog.engine.reading.lookup import (
    chapters_read,
    details_of,
    end_of_chapter,
    search_text,
    with_chapters,
)
from canonlog.engine.reading.prompts import (
    CALL_TOKENS,
    CHANGE,
    DETAIL_KINDS,
    MOST_LOOKUPS,
    ONLY_WHAT_HAPPENS,
    Passage,
)
from canonlog.engine.reading.prose_check import Strictness, check_prose, read_changes
from canonlog.engine.reading.reader import read_passage
from canonlog.engine.reading.reading import Reading
from canonlog.engine.reading.sections import (
    SECTION_TOKENS,
    Section,
    Span,
    chapters_of,
    even_runs,
    section_of,
)
