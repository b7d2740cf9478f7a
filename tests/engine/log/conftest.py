from tests.support.stores import new_place, place, postgres, store  # noqa: F401
