"""The commands that need no world yet: `init`, `models`, and the reference."""

import tomllib
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated, Literal

from rich.console import Group, RenderableType
from rich.text import Text
from typer import Argument, Option

from canonlog import World, check_models
from canonlog.cli import display, options
from canonlog.cli.command import Subcommands
from canonlog.cli.output import Output
from canonlog.compiler import DomainSpec, Transaction, show, suggest
from canonlog.engine.errors import InputError
from canonlog.engine.text import load_domain, shipped_domains

if TYPE_CHECKING:
    from canonlog.engine.llm import Checkup

models = Subcommands("Try the models that you have set.")


def init(
    out: Output,
    world: options.WorldName,
    domain: Annotated[
        str, Option(metavar="NAME|FILE", help="A shipped domain (see `domains`), or your own.")
    ],
    allow_violations: options.AllowViolations = False,
    by: options.By = "user",
) -> None:
    """Create a world from a domain. An existing file is never replaced."""
    with World.create(world, domain, allow_violations=allow_violations, by=by) as new:
        receipt = new.created
    assert receipt is not None
    cast = display.counted(len(receipt.effect.creates), "entity", "entities")
    summary, warnings = f"created {new.label} with {cast}", receipt.diagnostics
    out.verdict(receipt, lambda: display.lines([summary, *map(display.diagnostic, warnings)]))


@models
def check(out: Output, endpoint: options.ModelOptions) -> bool:
    """Send one small request of each kind, and say what works and what to set."""
    checkups = check_models(**vars(endpoint), on_note=out.note)
    is_ok = all(each.ok for each in checkups)
    result = {"ok": is_ok, "models": [each.to_json() for each in checkups]}
    out.result(result, lambda: Group(*map(_checkup, checkups)))
    return is_ok


def domains(
    out: Output,
    name: Annotated[str | None, Argument(help="The one to print.")] = None,
) -> None:
    """List the shipped domains, or print one to copy."""
    shipped = shipped_domains()
    if name is None:
        about = {name: load_domain(name)[0].spec.description or "" for name in shipped}
        out.result({"domains": about}, lambda: display.table(["name", "about"], about.items()))
    elif name not in shipped:
        raise InputError(f"{show(name)} is not a shipped domain: {suggest(name, shipped)}")
    elif out.as_json:
        out.json(load_domain(name)[0].document)
    else:
        out.write(shipped[name].read_bytes())


def schema(
    out: Output,
    kind: Annotated[
        Literal["domain", "transaction"] | None, Argument(help="One of the two, if not both.")
    ] = None,
) -> None:
    """Print the JSON Schemas of the domain file and the transaction."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schemas = {
        "domain": dialect | DomainSpec.model_json_schema(),
        "transaction": dialect | Transaction.model_json_schema(),
    }
    out.json(schemas[kind] if kind else schemas, indent=not out.as_json)


def explain(
    out: Output,
    code: Annotated[str | None, Argument(help="Such as stale-from.")] = None,
) -> None:
    """Say what a diagnostic's code means and how to mend it, or list the codes."""
    known = explanations()
    if code is None:
        summaries = {code: text.partition("\n")[0] for code, text in known.items()}
        out.result({"codes": summaries}, lambda: display.table(["code", ""], summaries.items()))
    elif code in known:
        page = Text.assemble((code, "bold"), "\n\n", known[code])
        out.result({"code": code, "explanation": known[code]}, lambda: page)
    else:
        raise InputError(f"there is no code {show(code)}: {suggest(code, known)}")


def explanations() -> dict[str, str]:
    """Return what `codes/*.toml` say of each diagnostic's code. The first line is its summary."""
    pages = (files("canonlog.cli") / "codes").iterdir()
    texts = {k: v for page in pages for k, v in tomllib.loads(page.read_text("utf-8")).items()}
    return {code: text.strip() for code, text in sorted(texts.items())}


def _checkup(checkup: "Checkup") -> RenderableType:
    able = checkup.capabilities
    reasoning = "reasons first" if able.thinking_tokens else "answers at once"
    facts = (
        "taken as small" if able.is_small else "taken as capable",
        able.server and f"on {able.server}",
        able.window and f"a window of {able.window:,} tokens",
        "asked not to reason" if able.skips_reasoning and not able.thinking_tokens else reasoning,
    )
    rows = (
        (probe.kind, "works" if probe.ok else "fails", Text(probe.detail), f"{probe.seconds:.1f}")
        for probe in checkup.probes
    )
    verdict = "nothing needs to be set" if checkup.ok else "canonlog cannot rely on this model"
    return Group(
        Text(f"{checkup.model}: {', '.join(str(fact) for fact in facts if fact)}"),
        display.table(["request", "result", "reply", "seconds"], rows),
        display.lines([verdict, *(f"advice: {line}" for line in checkup.advice)]),
    )
