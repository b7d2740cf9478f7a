"""The parts of a store, in SQL that any relational database runs."""
