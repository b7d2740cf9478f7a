"""What it means for canonlog to agree with the reference model."""

from tests.support import generated
from tests.support.given import shipped
from tests.support.reference import Malformed, meanings

SHIPPED = ("narrative-example", "sales-example")


def any_domain(random, shipped_share):
    is_shipped = random.random() < shipped_share
    return shipped(random.choice(SHIPPED)) if is_shipped else generated.domain(random)


def expectation(model, transaction):
    """Applies it to the model. Gives the rules that it breaks, or None if it is malformed."""
    try:
        return model.submit(transaction)
    except Malformed:
        return None


def outcome(receipt):
    """The same, from a receipt."""
    errors = [d for d in receipt.diagnostics if d.severity == "error"]
    assert receipt.ok == (not errors)
    if any(error.code != "constraint" for error in errors):
        return None
    return {error.constraint for error in errors}


def meant(model, state):
    return {entity_id: meanings(model, entity_id, entity) for entity_id, entity in state.items()}
