"""The prompt that `play` reads its lines from: typed with history and completion, or piped."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from canonlog import InputError
from canonlog.cli.command import FAILED, INTERRUPTED, exit_status
from canonlog.cli.output import Output

_QUIT = ("/quit", "/exit", "/q")


class Shell(ABC):
    """Takes lines until they end. A line that fails is reported, and the next is taken."""

    def __init__(self, out: Output) -> None:
        self.out = out
        self.statuses: set[int] = set()

    @abstractmethod
    def take_line(self, line: str) -> None:
        """Do what a line says."""

    @abstractmethod
    def completions(self) -> Iterable[str]:
        """List the commands, each with its slash, and the names that could be typed now."""

    def run(self) -> int:
        """Return the exit status. On a pipe it tells of any failure, and Ctrl-C ends it all."""
        is_piped = not sys.stdin.isatty()
        read = _typed_lines(self.completions) if not is_piped and sys.stdout.isatty() else input
        if not is_piped:
            self.out.note("Say what happens. /help lists the commands, and /quit leaves.")
        while (line := _next_line(read)) not in _QUIT:
            if line:
                self.statuses.add(exit_status(self.out, partial(self.take_line, line)))
                sys.stdout.flush()
            if is_piped and INTERRUPTED in self.statuses:
                return INTERRUPTED
        return FAILED if is_piped and FAILED in self.statuses else 0


def completions_of(typed: str, options: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Yield what could finish a line, with how many of its last characters each replaces.

    A name is found by any of its words: "ir" and "key" both give "iron key".
    """
    word = typed.rpartition(" ")[2].casefold()
    is_command = typed.startswith("/") and " " not in typed
    found: dict[str, None] = {}
    for option in (each for each in options if each.startswith("/") == is_command):
        parts = option.split()
        if starts := [n for n, part in enumerate(parts) if part.casefold().startswith(word)]:
            found[" ".join(parts[starts[0] :])] = None
    return ((each, len(typed.rpartition(" ")[2])) for each in found)


def _typed_lines(options: Callable[[], Iterable[str]]) -> Callable[[], str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer, Completion
    from prompt_toolkit.document import Document

    from canonlog.engine.text import escape_controls

    class Names(Completer):
        def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
            found = completions_of(document.text_before_cursor, map(escape_controls, options()))
            return (Completion(text, -replaced) for text, replaced in found)

    session = PromptSession[str]("> ", completer=Names(), complete_while_typing=False)
    return session.prompt


def _next_line(read: Callable[[], str]) -> str:
    try:
        return read().strip().removeprefix("\ufeff")
    except (EOFError, KeyboardInterrupt):
        return _QUIT[0]
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None
