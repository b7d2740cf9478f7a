"""Look things up: domains, schemas and the codes of diagnostics."""

import tomllib
from importlib.resources import files
from typing import Annotated, Literal

from rich.text import Text
from typer import Argument

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.compiler import DomainSpec, Transaction, show, suggest
from canonlog.engine.errors import InputError
from canonlog.engine.store import open_world
from canonlog.engine.text import dump_yaml, load_domain, shipped_domains


def domains(
    out: Output,
    name: Annotated[str | None, Argument(help="The one to print.", show_default=False)] = None,
) -> None:
    """List the shipped domains, or print one to copy."""
    if name is None:
        about = {name: load_domain(name)[0].spec.description or "" for name in shipped_domains()}
        out.result({"domains": about}, lambda: display.table(["name", "about"], about.items()))
    elif name not in shipped_domains():
        raise InputError(
            f"{show(name)} is not a shipped domain: {suggest(name, shipped_domains())}"
        )
    elif out.as_json:
        out.json(load_domain(name)[0].document)
    else:
        out.write(shipped_domains()[name].read_bytes())


def domain(
    out: Output, world: options.WorldName, at: options.At = None, branch: options.Branch = None
) -> None:
    """Print a world's domain, to edit and give to `evolve`."""
    with open_world(world, branch) as ledger, ledger.view(at) as view:
        document = view.domain.document
    if out.as_json:
        out.json(document)
    else:
        out.write(dump_yaml(document).encode())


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
    code: Annotated[str | None, Argument(help="Such as stale-from.", show_default=False)] = None,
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
    """The first line of each is its summary."""
    pages = (files("canonlog.cli") / "codes").iterdir()
    texts = {k: v for page in pages for k, v in tomllib.loads(page.read_text("utf-8")).items()}
    return {code: text.strip() for code, text in sorted(texts.items())}
