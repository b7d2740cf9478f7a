"""Expressions and statements: read with `ast`, checked against the types, and never evaluated."""
