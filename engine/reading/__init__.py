"""Read prose for what it changes: code asks closed questions, and a model answers them."""

from canonlog.engine.reading.asking.asker import ONLY_WHAT_HAPPENS
from canonlog.engine.reading.correction import correction_for
from canonlog.engine.reading.ingestion import Ingestion, chapters_read, ingest
from canonlog.engine.reading.linting import Lint, lint
from canonlog.engine.reading.pronouns import Pronouns
from canonlog.engine.reading.prose_check import check_prose
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.reading import described
from canonlog.engine.reading.stage import Stage, stage_for
from canonlog.engine.reading.strictness import Strictness
from canonlog.engine.reading.wording import Wording, readable, wording_of
