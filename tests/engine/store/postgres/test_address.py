"""How a URL names a world, and that its password is never shown."""

import subprocess
import sys
import traceback

import pytest

from canonlog.engine.errors import CanonlogError, InputError
from canonlog.engine.store import create_world, world_exists
from canonlog.engine.store.postgres.address import parse_address
from canonlog.engine.store.worlds import open_store


@pytest.mark.parametrize(
    ("url", "world", "label", "conninfo"),
    [
        ("postgresql:///db", "default", "postgresql:///db", "postgresql:///db"),
        (
            "postgres://u:pw@h:1/db?world=a",
            "a",
            "postgres://u@h:1/db?world=a",
            "postgres://u:pw@h:1/db",
        ),
        (
            "postgresql://[::1]:1,h/db?password=pw&world=%E6%9E%97&sslmode=require",
            "林",
            "postgresql://[::1]:1,h/db?world=林",
            "postgresql://[::1]:1,h/db?password=pw&sslmode=require",
        ),
    ],
)
def test_a_url_names_a_world_and_the_rest_is_libpqs(url, world, label, conninfo):
    address = parse_address(url)
    assert (address.world, address.label, address.conninfo) == (world, label, conninfo)
    assert "pw" not in repr(address)


@pytest.mark.parametrize("query", ["", "a%22b", "a'b", "x" * 55, "林" * 19, "a&world=b"])
def test_a_name_that_postgres_would_misread_or_cut_short_is_refused(query):
    with pytest.raises(InputError, match="names one world"):
        parse_address(f"postgresql:///db?world={query}")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:SECRET@HERE/db",
        "postgresql://u:SECRET#SECRET@HERE/db",
        "postgresql://u:SECRET@SECRET@HERE/db",
        "postgresql://u:1/SECRET@HERE/db",
        "postgresql://u:SECRET?SECRET@HERE/db",
        "postgresql://u:SECRET%zz@HERE/db",
        "postgresql://u:SECRET%ff@HERE/db",
        "postgresql://u:SECRET%00@HERE/db",
        "postgresql://u:SECRET SECRET@HERE/db",
        "postgresql://u:SECRET\udcff@HERE/db",
        "postgresql://u:SECRET/db",
        "postgresql://HERE/db?password=SECRET",
        "postgresql://HERE/db?password=SECRET&SECRET",
        "postgresql://HERE?password=SECRET@SECRET",
        "postgresql://HERE/db?sslpassword=SECRET&world=SECRET!",
        "postgresql://u:SECRET@HERE/db?colour=red",
        "postgresql+psycopg://u:SECRET@HERE/db",
        "POSTGRESQL://u:SECRET@HERE/db",
        "postgresql:/u:SECRET@HERE/db",
        "mysql://u:SECRET@HERE/db",
    ],
)
def test_no_error_or_traceback_shows_a_password(url, tmp_path):
    pytest.importorskip("psycopg")
    # A folder with no server's socket in it, so that nothing is ever contacted.
    url = url.replace("HERE", str(tmp_path).replace("/", "%2F"))
    for work in (open_store, world_exists, lambda url: create_world(url, {}, "user")):
        with pytest.raises(CanonlogError) as caught:
            work(url)
        assert "SECRET" not in "".join(traceback.format_exception(caught.value))
    assert list(tmp_path.iterdir()) == []


def test_a_url_in_the_place_of_a_dump_is_not_shown(cli, world):
    for command in ("restore", "dump"):
        result = cli(command, "tale.db", "postgresql://u:SECRET@%2Fnowhere/db")
        assert (result.status, "SECRET" in result.err) == (2, False)


def test_without_psycopg_the_error_names_the_extra():
    program = "import sys; sys.modules['psycopg'] = None; from canonlog.cli import main; main()"
    command = [sys.executable, "-c", program, "state", "postgresql://%2Fnowhere/db"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "[postgres]" in result.stderr) == (2, True)
