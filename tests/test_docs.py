"""The docs against the product."""

import re
import shlex

import pytest

from canonlog.cli.start import explanations
from tests.support.given import yaml
from tests.support.pages import ROOT, all_commands, blocks, run_console

PAGES = [
    *("README.md", "CHANGELOG.md", "benchmark/README.md"),
    *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))),
]


def text_of(page):
    return (ROOT / page).read_text("utf-8")


COMMANDS = all_commands()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_and_docs(name):
    assert COMMANDS[name].help
    assert [parameter.name for parameter in COMMANDS[name].params if not parameter.help] == []
    assert re.search(rf"`{name.split()[0]}\b", text_of("docs/commands.md"))
    assert any(re.search(rf"(`|canonlog ){name}\b", text_of(page)) for page in PAGES)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_line_in_the_docs_is_one_that_the_program_takes(page):
    shell = "".join(blocks(page, "sh") + blocks(page, "console")).replace("\\\n", " ")
    for line in re.findall(r"(?:^|\$ |&& )canonlog ([^&|>\n]*)", shell, re.MULTILINE):
        words = shlex.split(line, comments=True)
        length = 1 if words[0] in COMMANDS else 2
        COMMANDS[" ".join(words[:length])].make_context("canonlog", words[length:])
    known = {
        flag for c in COMMANDS.values() for p in c.params for flag in p.opts + p.secondary_opts
    }
    assert set(re.findall(r"(?<=`)--[a-z-]+", text_of(page))) - known - {"--help"} == set()


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        file = (ROOT / page).parent / target if target else ROOT / page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_code_that_the_source_raises_is_explained():
    sources = (
        file for part in ("app", "compiler", "engine") for file in ROOT.glob(f"{part}/**/*.py")
    )
    raising = re.compile(r'(?:Diagnostic|Fault|remark|Flag)\(\s*"([a-z-]+)"')
    raised = {code for file in sources for code in raising.findall(file.read_text("utf-8"))}
    assert "stale-from" in raised
    assert raised - explanations().keys() == set()


@pytest.mark.parametrize("page", ["docs/stories.md", "docs/reading.md", "docs/revising.md"])
def test_the_examples_print_what_the_page_shows(cli, page):
    run_console(page, cli)


def test_the_python_example_runs(cli):
    [example] = blocks("docs/python.md", "python")
    exec(example, {})
    assert cli("verify", "tale.db", "--json").json["seq"] == 2


def test_the_readme_starts_with_an_action_that_works_once(cli):
    init, act = (shlex.split(line)[1:] for line in blocks("README.md", "sh")[1].splitlines()[:2])
    assert (cli(*init).status, act[0], cli(*act).status) == (0, "act", 0)
    assert cli(*act).out == blocks("README.md", "text")[0]

    [rules] = map(yaml, blocks("README.md", "yaml"))
    assert cli("evolve", "tale.db", "-", stdin=rules | {"extends": "narrative-example"}).status == 0
