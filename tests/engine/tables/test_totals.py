import pytest


def table(*rows):
    return "".join(f"{row}\n" for row in rows)


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (["nimi;myynti", "Kuusi;12,40", "Mänty;7,35", "Yhteensä;19,75"], [4]),
        (["naam,n", "a,10", "b,20", "c,40", "d,50", "Alles,120"], [6]),
        (["town,n,m", "Oslo,12,7", "Bergen,5,4", "I alt,17,11"], [4]),
        (["name,kind,n", "a,x,10", "b,x,20", "Össz.,,30"], [4]),
        (["name,n", "a,10", "b,20", "Razem,30"], [4]),
        (["name,n", "a,1", "b,2", "N Total,3", "c,4", "S Total,4", "Grand Total,7"], [4, 6, 7]),
        (["name,n", "a,10", "b,20", "Itä,30", "c,4", "d,5", "Etelä,9", "Kaikki,39"], [4, 7, 8]),
        (["name,n", "a,10.25", "b,20", "Itä,30.25", "c,5", "Etelä,5"], [4, 6]),
        (["nr,name,n", "1,a,10", "2,b,20", "3,North total,30"], [4]),
        (["land,n", "Welt,1357", "Asien,1100", "Europa,257"], [2]),
        (["name,cost", "a,100.33", "b,100.33", "c,100.33", "Alles,301.00"], [5]),
        (["name,cost", 'a,"$1,200.50"', "b,($30.25)", 'Net,"$1,170.25"'], [4]),
        (["name,n", "a,1", "b,2", "Total,4"], [4]),
    ],
)  # fmt: skip
def test_a_row_of_totals_is_refused_whatever_it_is_called(shop, rows, lines):
    [cause] = shop.load(table(*rows)).json["diagnostics"]
    assert ("totals" in cause["message"], [e["line"] for e in cause["examples"]]) == (True, lines)


@pytest.mark.parametrize(
    "rows",
    [
        ["name,n", "a,10", "b,20", "c,30"],
        ["name,n", "a,1", "b,1", "c,2", "d,4", "e,3"],
        ["name,n", "a,1", "b,2", "c,3", "d,3"],
        ["name,n", "a,5", "Total Wine,9", "c,2"],
        ["id,name,cost", "1,a,12.25", "2,b,1.50", "3,c,13.75"],
        ["name,town,kind,n", "a,Oslo,x,125", "b,Rome,y,250", "c,Bern,z,375"],
    ],
)
def test_a_sum_by_chance_is_data(shop, rows):
    assert shop.load(table(*rows)).json["created"] == len(rows) - 1


@pytest.mark.parametrize("gap", range(4))
def test_totals_are_found_after_pages_that_are_passed_over(shop, small_pages, gap):
    amounts = [1000.25 + 37 * n for n in range(6 + gap)]
    part = [*(f"r{n},{amount}" for n, amount in enumerate(amounts)), f"Nord,{sum(amounts):.2f}"]
    rows = table("name,n", *part, *(f"x{row}" for row in part), "y,3", "z,4")
    [cause] = shop.load(rows).json["diagnostics"]
    assert [example["line"] for example in cause["examples"]] == [len(part) + 1, 2 * len(part) + 1]


def test_the_ways_on(shop, small_pages):
    rows = table("name,day,n", "a,2024-01-02,121", "b,2024-01-03,232", "c,so far,353")
    rows = rows.replace("c,so far", ",so far")
    assert shop.load(rows, "--rejects", "bad.csv").json["rejected"] == 1
    assert shop.cli("state", "w.db", "--where", "day>2024-01-02", "--json").json[
        "entities"
    ].keys() == {"item:b"}
    more = table("name,n", "a,121", "b,232", "c,353")
    assert shop.load(more).status == 1
    assert shop.load(more, "--no-totals").json["created"] == 1
