"""Reading the files that users hand us, as they really save them."""

from canonlog.engine.text.decoding import WESTERN, decoded
from canonlog.engine.text.domains import DomainLike, Origin, load_domain, shipped
from canonlog.engine.text.english import (
    ADDRESSEE,
    AUXILIARIES,
    CALENDAR,
    CLAUSE_BREAK,
    DETERMINERS,
    EVERY,
    FUNCTION_WORDS,
    HE,
    INTO_IT,
    IT,
    JOINERS,
    OBJECTS,
    OWN_CLAUSE,
    PARTICLES,
    PRELUDE,
    PRONOUNS,
    SHE,
    THEY,
    is_english,
    is_form_of,
    without_article,
)
from canonlog.engine.text.manuscript.manuscript import (
    Chapter,
    Manuscript,
    Paragraph,
    read_draft,
    read_manuscript,
)
from canonlog.engine.text.names import hinted_at, named_in
from canonlog.engine.text.output import STDOUT, new_file
from canonlog.engine.text.sentences import ends_sentence, sentence_spans
from canonlog.engine.text.terminal import OBEYED, inert
from canonlog.engine.text.text import label, read_lines, read_text
from canonlog.engine.text.transactions import read_transactions
from canonlog.engine.text.typed import typed_value
from canonlog.engine.text.words import count_words
