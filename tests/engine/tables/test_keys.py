"""No row overwrites or doubles an entity because of what was taken for its key."""

import pytest

VISITS = "Guest,Room,Nights\nLee,4,2\nKim,7,1\n"


@pytest.mark.parametrize("first", ["25/03/2024", "12.50"])
def test_dates_and_amounts_are_never_guessed_to_be_keys(shop, first):
    table = f"When,What\n{first},Lunch\n"
    assert "name the key of items.csv with --key" in shop.load(table).err
    assert shop.load(table, "--key", "When,What").json["created"] == 1


def test_a_guessed_key_adds_rows_and_changes_none(shop):
    shop.load(VISITS)
    assert shop.load(VISITS + "Roy,2,5\n").json["created"] == 1
    run = shop.load("Guest,Room,Nights\nLee,9,2\nAda,1,1\n")
    assert shop.errors(run) == [("guessed-key", 2)]
    assert '--key "Guest"' in shop.said(run)
    assert shop.state()["item:Lee"]["room"] == 4


def test_a_key_that_was_named_once_is_remembered(shop):
    shop.load(VISITS, "--key", "Guest,Room")
    run = shop.load("Nights,Room,Guest\n3,4,Lee\n1,9,Lee\n").json
    assert (run["changed"], run["created"]) == (1, 1)


def test_a_header_may_say_that_it_is_the_key(shop):
    shop.load("Item No,n\nx,1\n")
    assert shop.load("Item No,n\nx,2\n").json["changed"] == 1


@pytest.mark.parametrize("header", ["", "Unnamed: 0"])
def test_a_count_of_the_rows_is_no_key(shop, header):
    shop.load(f"{header},guest,room\n1,Lee,4\n2,Kim,7\n")
    assert list(shop.state()) == ["item:Kim", "item:Lee"]


@pytest.mark.parametrize(
    ("first", "second"),
    [("0042", "42"), ("42", "0042"), ("A/007", "A/7"), ("2024-03-25", "3/25/2024")],
)
def test_another_spelling_of_a_key_doubles_no_row(shop, first, second):
    shop.load(f"id,n\n{first},1\n")
    run = shop.load(f"id,n\n{second},1\n")
    assert shop.errors(run) == [("lossy", 2)]
    assert f"item:{first}" in shop.said(run)
    assert shop.load(f"id,n\n{second},1\n", "--coerce", "id").json["created"] == 1


def test_two_files_of_one_import_may_not_spell_a_key_differently(shop, cli):
    files = shop.write("items 1.csv", "id,n\n07,1\n"), shop.write("items 2.csv", "id,n\n7,1\n")
    assert cli("import", "w.db", *files).status == 1


def test_a_table_with_both_spellings_means_two_things(shop):
    shop.load("id,n\n07,1\n")
    assert shop.load("id,n\n07,1\n7,2\n").json["created"] == 1
