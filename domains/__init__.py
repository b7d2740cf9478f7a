"""Domains that ship with canonlog. They are data."""
