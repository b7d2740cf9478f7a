"""Find out whether a model works, before it is given work."""

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from canonlog.cli import display, options
from canonlog.cli.command import Subcommands
from canonlog.cli.output import Output
from canonlog.engine.llm import Capabilities, check_model, choose_all, connect

if TYPE_CHECKING:
    from canonlog.engine.llm import Checkup

models = Subcommands("Try the models that you have set.")


@models
def check(
    out: Output,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> bool:
    """Send one small request of each kind, and say what works and what to set."""
    checkups = []
    for settings in choose_all(model, base_url, timeout):
        with connect(settings, out.note) as connected, out.waiting(f"trying {settings.model}"):
            checkups.append(check_model(connected))
    is_ok = all(each.ok for each in checkups)
    result = {"ok": is_ok, "models": [each.to_json() for each in checkups]}
    out.result(result, lambda: Group(*map(_report, checkups)))
    return is_ok


def _report(checkup: "Checkup") -> RenderableType:
    rows = (
        (probe.kind, "works" if probe.ok else "fails", Text(probe.detail), f"{probe.seconds:.1f}")
        for probe in checkup.probes
    )
    verdict = "nothing needs to be set" if checkup.ok else "canonlog cannot rely on this model"
    return Group(
        Text(f"{checkup.model}: {_described(checkup.capabilities)}"),
        display.table(["request", "result", "reply", "seconds"], rows),
        display.lines([verdict, *(f"advice: {line}" for line in checkup.advice)]),
    )


def _described(able: Capabilities) -> str:
    reasoning = "reasons first" if able.thinking_tokens else "answers at once"
    facts = (
        "taken as small" if able.is_small else "taken as capable",
        able.server and f"on {able.server}",
        able.window and f"a window of {able.window:,} tokens",
        "asked not to reason" if able.skips_reasoning and not able.thinking_tokens else reasoning,
    )
    return ", ".join(str(fact) for fact in facts if fact)
