"""Worlds among the other things in a database, and the roles that use them."""

import pytest

from canonlog import World
from canonlog.engine.store import create_world, open_world, world_exists
from tests.support.bank import BANK, paid, payment
from tests.support.tampering import run_sql
from tests.support.transactions import KEY, LIN, MEI, SHEN, change, handover, tx


def test_a_mistyped_world_gets_a_suggestion_and_creates_nothing(cli, postgres):
    cli("init", postgres.url("harbour"), "--domain", "narrative")
    result = cli("apply", postgres.url("harbor"), "-", stdin={})
    assert (result.status, 'did you mean "harbour"?' in result.err) == (2, True)
    assert not world_exists(postgres.url("harbor"))


def test_a_url_need_not_name_a_world_and_names_keep_their_case(postgres):
    urls = [postgres.url().partition("?")[0], postgres.url("Default"), postgres.url("林-1.x")]
    for number, url in enumerate(urls):
        with World.create(url, BANK) as bank:
            bank.apply(payment(number))
    with World.open(postgres.url("default")) as bank:
        assert paid(bank) == {"0"}


def test_a_schema_that_is_not_a_world_is_left_untouched(cli, postgres):
    postgres.sql("CREATE SCHEMA canonlog_theirs; CREATE TABLE canonlog_theirs.events ()")
    url = postgres.url("theirs")
    assert cli("state", url).status == cli("init", url, "--domain", "narrative").status == 2
    tables = postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'canonlog_theirs'")
    assert tables == [("events",)]


def test_a_newer_format_is_refused_by_name(cli, postgres):
    World.create(url := postgres.url(), BANK).close()
    run_sql(url, "UPDATE world SET format = 3")
    assert "has format 3, and 2 is the latest here" in cli("state", url).err


def test_a_database_that_cannot_hold_all_text_is_refused(cli, postgres):
    postgres.sql("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    result = cli("init", postgres.url(database="latin"), "--domain", "narrative")
    assert (result.status, "is in LATIN1, not in UTF8" in result.err) == (2, True)


def test_the_defaults_of_a_database_change_neither_order_nor_durability(postgres):
    if not postgres.sql("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu'"):
        pytest.skip("this PostgreSQL was built without ICU")
    postgres.sql("CREATE DATABASE lax LOCALE_PROVIDER icu ICU_LOCALE 'en' TEMPLATE template0")
    postgres.sql("ALTER DATABASE lax SET synchronous_commit = off")
    ids = ["a:B", "a:_", "a:a", "a:é"]
    create_world(url := postgres.url(database="lax"), {"entities": {i: {} for i in ids}}, "user")
    with open_world(url) as ledger, ledger.store.writing():
        assert list(ledger.store.projections("main").ids("a:")) == ids
        assert ledger.store.database.row("SHOW synchronous_commit") == ("on",)


def test_a_role_does_what_it_was_granted_and_its_password_is_never_shown(cli, postgres):
    World.create(postgres.url("shared"), BANK).close()
    postgres.sql("CREATE ROLE guest LOGIN PASSWORD 'SECRET@1'")
    url = postgres.url("shared", user="guest:SECRET%401")

    def status(*arguments, saying=""):
        result = cli(*arguments, "--json", stdin=payment("a"))
        assert "SECRET" not in result.out + result.err
        assert saying in result.err
        return result.status

    assert status("state", url.replace("%401", "2"), saying="password authentication failed") == 3
    assert status("state", url, saying="permission denied") == 3
    postgres.sql("GRANT USAGE ON SCHEMA canonlog_shared TO guest")
    postgres.sql("GRANT SELECT ON ALL TABLES IN SCHEMA canonlog_shared TO guest")
    assert status("verify", url) == status("apply", url, "-", "--dry-run") == 0
    assert status("apply", url, "-", saying="permission denied") == 3
    postgres.sql("GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA canonlog_shared TO guest")
    assert status("apply", url, "-") == 0
    assert status("apply", url, "-") == 1
    postgres.sql("GRANT CREATE ON DATABASE postgres TO guest")
    created = cli("init", url + "2", "--domain", "narrative").out
    assert ("guest@" in created, "SECRET" in created) == (True, False)


def test_the_views_make_sense_in_sql(postgres):
    with World.create(postgres.url("viewed"), "narrative-example") as world:
        world.apply_many([handover(LIN, SHEN, text="At dusk."), handover(LIN, MEI)])
        world.apply(tx(change(KEY, "name", "\0 \\u0000")))

    def view(query):
        return [row[0] for row in postgres.sql(query.replace("FROM ", "FROM canonlog_viewed."))]

    assert view(f"SELECT value FROM state WHERE id = '{KEY}' AND field = 'holder'") == [SHEN]
    assert "\ufffd \\u0000" in view("SELECT value FROM state")
    assert view("SELECT text FROM log ORDER BY seq") == [None, "At dusk.", None]
    assert view("SELECT after_seq FROM rejections") == [2]
    assert view("SELECT model FROM model_calls") == view("SELECT id FROM sessions") == []
