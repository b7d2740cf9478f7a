"""The book pipeline against a simulated endpoint. It measures the engine, and no model."""

from canonlog.benchmark.book.measure import run

__all__ = ["run"]
