import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    """One to a module, because Playwright holds the thread's event loop for as long as it runs."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("the page's tests need Chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def show(browser, cli):
    """Opens tale.db's page offline, or a `file`. Any error, dialog or request fails the test."""
    contexts, faults = [], []

    def show(address="", file=None, **options):
        url = Path(file or cli("view", "tale.db", "--json").json["file"]).resolve().as_uri()
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith((url, "data:")) or faults.append(r))
        page.goto(f"{url}#{address}")
        return page

    yield show
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def tide_bell(cli):
    """The story of the screenshot, in tale.db."""
    folder = Path(__file__).parents[3] / "docs" / "view"
    assert cli("init", "tale.db", "--domain", folder / "tide-bell.yaml").status == 0
    run = cli("apply", "tale.db", folder / "tide-bell.jsonl", "--keep-going", "--json")
    assert [line["ok"] for line in run.lines].count(False) == 3
