"""The docs against the product."""

import re
import shlex
import shutil

import pytest

import canonlog
from canonlog.cli.start import explanations
from tests.support.pages import ROOT, all_commands, blocks, run_console

PAGES = [
    *("README.md", "CHANGELOG.md", "benchmark/README.md"),
    *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))),
    *(page.relative_to(ROOT).as_posix() for page in sorted(ROOT.glob("examples/*/README.md"))),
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


@pytest.mark.parametrize(
    "page", ["docs/roles.md", "docs/stories.md", "docs/reading.md", "docs/revising.md"]
)
def test_the_examples_print_what_the_page_shows(cli, page):
    run_console(page, cli)


def test_the_python_example_runs(cli):
    [example] = blocks("docs/python.md", "python")
    exec(example, {})
    assert cli("verify", "tale.db", "--json").json["seq"] == 2


def test_the_readme_guards_an_agent_as_it_shows(cli):
    shutil.copytree(ROOT / "examples/retail", ".", dirs_exist_ok=True)
    run_console("README.md", cli)


@pytest.mark.parametrize("page", PAGES)
def test_every_path_in_the_repository_that_a_page_names_exists(page):
    folders = "app|benchmark|compiler|docs|domains|engine|examples|tests|\\.ci"
    paths = re.findall(rf"`((?:{folders})/[^` ]*)`", text_of(page))
    assert paths or page != "docs/architecture.md"
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_architecture_names_every_package():
    packages = [file.parent.relative_to(ROOT) for file in ROOT.glob("engine/*/__init__.py")]
    page = text_of("docs/architecture.md")
    assert [package for package in packages if f"`{package.as_posix()}/`" not in page] == []


def test_every_method_in_the_table_of_the_python_page_exists():
    table = text_of("docs/python.md").partition("| To | Call |")[2].partition("\n\n")[0]
    calls = " ".join(row.split("|")[2] for row in table.splitlines()[2:])
    names = re.findall(r"`(?:World\.|(book)\.)?(\w+)`", calls)
    assert ("book", "run") in names
    owners = {"": canonlog.World, "book": canonlog.Book}
    assert [name for owner, name in names if not hasattr(owners[owner], name)] == []
