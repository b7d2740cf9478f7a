"""What it means for canonlog to agree with the reference model."""

from tests.support import generated
from tests.support.given import shipped
from tests.support.reference import Malformed, Unspecified

SHIPPED = ("narrative-example", "sales-example")


def any_domain(random, shipped_share):
    if random.random() < shipped_share:
        return shipped(random.choice(SHIPPED))
    return (generated.programmed_domain if random.random() < 0.25 else generated.domain)(random)


def drawn(random, model, **options):
    """A transaction, applied to the model, and the rules that it breaks, or None if malformed."""
    while True:
        transaction = generated.transaction(random, model)
        try:
            return transaction, model.submit(transaction, **options)
        except Malformed:
            return transaction, None
        except Unspecified:
            continue


def outcome(receipt):
    """The same, from a receipt."""
    errors = [d for d in receipt.diagnostics if d.severity == "error"]
    assert receipt.ok == (not errors)
    if any(error.code != "constraint" for error in errors):
        return None
    return {error.constraint for error in errors}


def meant(model, state):
    return {entity_id: model.meanings(entity_id, state) for entity_id in state}
