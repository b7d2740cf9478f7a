"""Text in and out: files, JSON and YAML, manuscripts, sentences, names and written values.

Start at `files` (any encoding to text), `names` (which entities a text names), `values` (a date or
number as people write it) or `manuscript`. To add a manuscript format, write a module beside
`manuscript/plain.py`, and add its row to `_FORMATS` in `manuscript/formats.py`.

Every command imports this package, so a slow library is imported only where it is used.
"""

from canonlog.engine.text.cards import is_card_file, read_card_file
from canonlog.engine.text.dates import (
    DATE_ORDERS,
    checked_date_format,
    date_readings,
    has_time,
    read_date,
)
from canonlog.engine.text.documents import (
    DOCUMENT_WRITERS,
    SCENE_BREAK,
    Document,
    DocumentLine,
    is_right_to_left,
    markdown_of,
    printable,
)
from canonlog.engine.text.domains import DomainLike, SourceMap, load_domain, shipped_domains
from canonlog.engine.text.effects import effect_lines, spell_fields, spell_step
from canonlog.engine.text.english import (
    ADDRESSEE,
    AUXILIARIES,
    CALENDAR,
    CLAUSE_BREAK,
    DETERMINERS,
    EVERY,
    FUNCTION_WORDS,
    HE,
    HEDGES,
    INERT_VERBS,
    INTO_IT,
    ISO_DATE,
    IT,
    JOINERS,
    NEGATIONS,
    NUMBER_WORDS,
    OBJECTS,
    OWN_CLAUSE,
    PARTICLES,
    PHRASAL_HEDGES,
    POLITE_HEDGES,
    PRELUDE,
    PRONOUNS,
    REQUEST_OPENERS,
    SHE,
    SUCCESS_VERBS,
    THEY,
    is_english,
    is_form_of,
    numbers_in,
    without_article,
)
from canonlog.engine.text.faults import in_words
from canonlog.engine.text.files import (
    STDIN,
    WINDOWS_1252,
    file_label,
    open_as_text,
    open_seekable,
    read_lines,
    read_text,
)
from canonlog.engine.text.json_text import (
    dump_json,
    load_stored_json,
    parse_fraction,
    parse_json,
    parse_json_at,
    read_transactions,
    unique_keys,
)
from canonlog.engine.text.manuscript.chapters import (
    Manuscript,
    ManuscriptChapter,
    ManuscriptParagraph,
    read_draft,
    read_manuscript,
)
from canonlog.engine.text.manuscript.formats import MANUSCRIPT_SUFFIXES
from canonlog.engine.text.markup import markdown_lines, markdown_to_xhtml, prose_lines
from canonlog.engine.text.names import (
    NameFinder,
    PartialNameFinder,
    hinted_at,
    is_description,
    known_names,
    name_of,
    named_in,
    stems,
    words,
)
from canonlog.engine.text.output import (
    CONTROL_CHARACTERS,
    STDOUT,
    escape_controls,
    new_file,
    require_replaceable,
)
from canonlog.engine.text.sentences import (
    count_words,
    ends_sentence,
    sentence_spans,
    split_sentences,
    whole_sentences,
)
from canonlog.engine.text.values import (
    COMMA,
    NULL_HELP,
    PERCENT,
    PLAIN_FRACTION,
    PLAIN_WHOLE,
    POINT,
    clean_text,
    currency_in,
    means_no_value,
    read_number,
    spell_value,
    typed_value,
    value_reader,
)
from canonlog.engine.text.yaml_text import dump_yaml, parse_yaml
