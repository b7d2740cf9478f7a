"""Find the entity whose key is another spelling of a row's: 00123 for 123, or one date."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from canonlog.compiler import bare
from canonlog.engine.tables.resaving import plain_forms

_HAS_NUMBER = re.compile(r"[:/]\d")


class Twins:
    """Among the IDs of one type, which are listed only if some key has a number in it."""

    def __init__(self, ids: Callable[[], Iterable[str]]) -> None:
        self._ids = ids

    def of(self, entity_id: str) -> set[str]:
        return {twin for form in _forms(entity_id) for twin in self._by_form.get(form, ())} - {
            entity_id
        }

    @cached_property
    def _by_form(self) -> Mapping[str, list[str]]:
        by_form = defaultdict(list)
        for entity_id in self._ids():
            for form in _forms(entity_id):
                by_form[form].append(entity_id)
        return by_form


def _forms(entity_id: str) -> set[str]:
    return plain_forms(bare(entity_id)) if _HAS_NUMBER.search(entity_id) else set()
