"""The command line. Each module of `commands` brings one group of commands."""

from canonlog.cli.application import main

__all__ = ["main"]
