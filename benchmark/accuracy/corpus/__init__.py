"""Texts whose true state is known by construction."""
