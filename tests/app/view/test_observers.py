"""A page for a character or a role holds only what they may see, in its source too."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from canonlog import World
from tests.support.browsing import open_tab, press, row
from tests.support.market import market
from tests.support.transactions import LIN, MEI, SHEN, change, handover, tx

ANN = "customer:ann"


def pages(cli, domain, keep_secret, *flags):
    """The pages of two worlds of one name, that differ in the word which is kept secret."""
    found = []
    for word in ("arsenic", "belladonna"):
        Path(word).mkdir()
        with World.create(f"{word}/tale.db", domain) as world:
            keep_secret(world, word)
        assert word in cli("view", f"{word}/tale.db", "-o", "-").out
        found.append(cli("view", f"{word}/tale.db", "-o", "-", *flags).out)
        assert found[-1].startswith("<!doctype html>")
        shutil.rmtree(word)
    return found


def test_worlds_that_differ_in_a_secret_give_a_character_the_same_bytes(cli):
    def keep_secret(world, word):
        fact = {"id": f"fact:{word}", "name": f"It was {word}", "is_true": word == "arsenic"}
        told = {"text": f"Lin smelt {word}.", "details": [{"statement": word, "about": [SHEN]}]}
        assert world.apply(tx(change(LIN, "believes", [fact["id"]]), creates=[fact], **told)).ok
        assert world.apply(handover(LIN, MEI, text=f"It stank of {word}.")).ok
        assert not world.apply(tx(change(f"obj:{word}", "holder", SHEN))).ok

    one, other = pages(cli, "narrative-example", keep_secret, "--as", "Shen Yan")
    assert one == other


def test_worlds_that_differ_in_anothers_orders_give_a_role_the_same_bytes(cli):
    def keep_secret(world, word):
        orders = [{"id": f"order:{word}-{n}", "customer": "customer:bob"} for n in set(word)]
        assert all(r.ok for r in world.apply_many({"creates": [order]} for order in orders))
        assert world.apply(tx(change("product:pen", "price", 4), text=word)).ok

    one, other = pages(cli, market(), keep_secret, "--role", "shopper", "--by", ANN)
    assert one == other


@pytest.mark.parametrize("flags", [["--as", "Wren"], ["--role", "character", "--by", "char:wren"]])
def test_in_a_game_either_option_hides_both_secrets_and_what_is_out_of_sight(cli, flags):
    def keep_secret(world, word):
        hidden = [{"id": f"trap:{word}", "place": "loc:inn"}, {"id": f"fact:{word}"}]
        assert world.apply({"creates": hidden}).ok
        assert world.apply(tx(change("char:hound", "definition", word))).ok

    one, other = pages(cli, "adventure-example", keep_secret, *flags)
    assert one == other


def test_a_readers_page_has_its_own_name_and_a_slip_writes_none(cli, world):
    written = cli("view", "tale.db", "--as", "Shen Yan", "--json").json
    assert written["file"] == "tale.char-shen-yan.view.html"
    for slip in (["--as", "Nobody"], ["--as", ""], ["--role", "guest"], ["--by", SHEN]):
        assert cli("view", "tale.db", *slip).status == 2
    assert [page.name for page in Path().glob("*.html")] == [written["file"]]


@pytest.mark.browser
def test_a_player_has_their_own_scenes_and_those_who_come_and_go(cli, endpoint, show):
    cli("init", "tale.db", "--domain", "adventure-example")
    cli("play", "tale.db", *endpoint.flags, stdin="/ask Marta\n/go quay\n/go inn")
    page = show(file=cli("view", "tale.db", "--as", "Wren", "--json").json["file"])
    expect(page.locator("#summary")).to_contain_text("As seen by Wren")
    press(page, "Marta")
    expect(page.locator(".bible article")).to_contain_text("The landlady")
    open_tab(page, "Story")
    expect(page.locator(".entry .prose").nth(1)).to_contain_text("The lamp on Gull Rock")
    open_tab(page, "State")
    for seq, flasks in [("3", 1), ("4", 0), ("5", 1)]:
        page.get_by_role("slider").fill(seq)
        expect(row(page, "obj:brandy")).to_have_count(flasks)
    for tab in page.get_by_role("tab").all():
        tab.click()
        expect(page.locator("#panel")).not_to_contain_text("not enforced")
