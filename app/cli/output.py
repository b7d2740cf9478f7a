"""Results go to standard output, and all else to standard error. Stored text stays text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.text import Text

from canonlog.engine.text import (
    CONTROL_CHARACTERS,
    STDOUT,
    dump_json,
    dump_yaml,
    escape_controls,
    new_file,
)

# In a pipe, a wrapped line would split what a reader of it looks for.
_WIDTH_IN_A_PIPE = 1000


class _Verdict(Protocol):
    @property
    def ok(self) -> bool: ...

    def to_json(self) -> dict[str, Any]: ...


class Output:
    """Where a command prints. `as_json` is its `--json`."""

    def __init__(self, *, as_json: bool = False) -> None:
        self.as_json = as_json
        self._stdout, self._stderr = _console(stderr=False), _console(stderr=True)

    def result(self, data: object, for_people: Callable[[], RenderableType]) -> None:
        """Print a result as JSON, or else what `for_people` makes."""
        if self.as_json:
            self.json(data)
        else:
            self.show(for_people())

    def verdict(self, result: _Verdict, for_people: Callable[[], RenderableType]) -> bool:
        """Print a result that passes or fails, and return which it does."""
        self.result(result.to_json(), for_people)
        return result.ok

    def document(self, data: dict[str, Any], *, indent: bool = False) -> None:
        """Print what is meant to be edited and given back: as YAML, or else as JSON."""
        if self.as_json:
            self.json(data, indent=indent)
        else:
            self.write(dump_yaml(data).encode())

    def json(self, data: object, *, indent: bool = False) -> None:
        """Print JSON, with whatever a terminal would obey escaped."""
        text = dump_json(data, indent=indent).decode()
        escaped = CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
        self.write(f"{escaped}\n".encode())

    def write(self, data: bytes) -> None:
        """Write what is meant to be saved. Unless it goes to a terminal, no byte is altered."""
        with new_file(STDOUT) as stream:
            stream.write(data)

    def show(self, renderable: RenderableType) -> None:
        """Print to standard output."""
        _print(self._stdout, renderable)

    def note(self, renderable: RenderableType) -> None:
        """Print to standard error."""
        _print(self._stderr, renderable)

    @contextmanager
    def progress(self, label: str) -> Iterator[Callable[..., None]]:
        """Show a bar. Its function takes how much is done, of how much, and any tokens spent."""
        from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
        is_hidden = not self._stderr.is_terminal
        with Progress(
            *columns,
            console=self._stderr,
            transient=True,
            speed_estimate_period=3600,
            disable=is_hidden,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task(label, total=None)

            def advance(done: int, total: int | None, tokens: int = 0) -> None:
                spent = f", {tokens:,} tokens" if tokens else ""
                bar.update(task, completed=done, total=total, description=label + spent)

            yield advance

    @contextmanager
    def streaming(self, label: str) -> Iterator[Callable[[str], None]]:
        """Show a text as it is written. Its function takes all of the text so far.

        A terminal has a spinner until the first word. Where the text starts again, so does a pipe.
        """
        from rich.live import Live
        from rich.spinner import Spinner

        shown, console = "", self._stdout

        def on_pipe(text: str) -> None:
            nonlocal shown
            new = text[len(shown) :] if text.startswith(shown) else f"\n{text}"
            shown = text
            if new and not self.as_json:
                console.file.write(escape_controls(new))
                console.file.flush()

        if self.as_json or not console.is_terminal:
            try:
                yield on_pipe
            finally:
                on_pipe(f"{shown}\n" if shown else "")
            return
        with Live(Spinner("dots", label), console=console, refresh_per_second=20) as live:
            try:
                yield lambda text: live.update(_Inert(Text(text)))
            except BaseException:
                live.update("")  # What was not committed did not happen.
                raise

    def waiting(self, label: str) -> AbstractContextManager[object]:
        """Show a spinner while the block runs."""
        return self._stderr.status(label)


def _console(*, stderr: bool) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    return console


def _print(console: Console, renderable: RenderableType) -> None:
    is_text = isinstance(renderable, str | Text)
    shown = _Inert(renderable if is_text else _Unpadded(renderable))
    console.print(shown, soft_wrap=is_text and not console.is_terminal)


@dataclass
class _Unpadded:
    """A table without the spaces that fill its last column."""

    renderable: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterable[Segment]:
        for line in Segment.split_lines(console.render(self.renderable, options)):
            while line and not line[-1].text.strip(" "):
                line.pop()
            if line:
                line[-1] = Segment(line[-1].text.rstrip(" "), line[-1].style)
            yield from (*line, Segment.line())


@dataclass
class _Inert:
    """Output in which no stored text can give the terminal a command."""

    renderable: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterable[Segment]:
        for text, style, _ in console.render(self.renderable, options):
            yield Segment(escape_controls(text), style)
