"""Random domains and transactions, each drawn from a `random.Random`."""

from tests.support.generated.domains import (
    domain,
    programmed_domain,
    with_derived_fields,
    with_tripwires,
)
from tests.support.generated.transactions import rows, transaction

__all__ = [
    "domain",
    "programmed_domain",
    "rows",
    "transaction",
    "with_derived_fields",
    "with_tripwires",
]
