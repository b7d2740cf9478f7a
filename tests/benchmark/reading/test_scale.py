def test_a_lint_costs_the_same_against_a_longer_canon(cli):
    result = cli("bench", "lint", "--words", 20_000, "--large-words", 60_000, "--json").json
    small, large = result["small"], result["large"]
    assert (small["people"], large["people"]) == (40, 120)
    assert 850 < large["details"] < 950
    assert large["calls"] == small["calls"] > 3
    assert 0.9 < result["ratio_of_tokens"] < 1.1
    assert large["largest_call"] <= 8000
