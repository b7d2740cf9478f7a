from canonlog.compiler import Timeline, Transaction, bind_domain, name_key

TYPES = {"box": {"fields": {"size": {"type": "int"}}}}


def take(timeline, **transaction):
    verdict = timeline.compile(Transaction.model_validate(transaction), by="ann")
    assert verdict.ok, verdict.diagnostics
    timeline.apply(verdict.effect, verdict.tallies, by="ann")


def resize(size):
    return [{"object": "box:a", "field": "size", "to": size}]


def three_events():
    timeline = Timeline(bind_domain({"types": TYPES}))
    take(timeline, creates=[{"id": "box:a", "name": "A", "size": 1}])
    take(timeline, state_changes=resize(2))
    take(timeline, deletes=["box:a"])
    return timeline


def test_an_entity_can_be_read_as_of_any_event():
    timeline = three_events()
    sizes = [(timeline.lookup_at(seq).entity("box:a") or {}).get("size") for seq in range(4)]
    assert sizes == [None, 1, 2, None]
    assert (timeline.entities_at(0), timeline.entities_at()) == ({}, {"box:a": None})


def test_a_branch_can_be_searched_and_knows_who_set_what():
    branch = three_events().branch(2)
    assert list(branch.find(name_key("A"))) == ["box:a"]
    assert [branch.set_by("box:a", field).seq for field in ("name", "size")] == [1, 2]


def test_a_branch_goes_its_own_way():
    timeline = three_events()
    take(branch := timeline.branch(1), state_changes=resize(7))
    assert [each.entity_at("box:a", 2)["size"] for each in (timeline, branch)] == [2, 7]


def test_a_branch_has_the_domain_of_its_time():
    timeline, other = three_events(), bind_domain({})
    first = timeline.domain
    timeline.apply(timeline.compile(Transaction(), by="ann").effect, domain=other)
    assert timeline.branch(3).domain is first
    assert timeline.branch().domain is other
