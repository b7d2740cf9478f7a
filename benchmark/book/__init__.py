"""Benchmarks of book writing, and the simulated model that they and the tests use."""
