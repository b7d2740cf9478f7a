"""The `call` fixture holds every reply to the limit on size."""

from hypothesis import given, settings
from hypothesis import strategies as st

from canonlog import World
from canonlog.engine.text import dump_json
from canonlog.world.tools.replies import MAX_BYTES, bounded
from tests.support.transactions import change, tx


def test_pages_give_every_entity_once_though_a_writer_comes_between(call):
    entities = {f"row:{n:03}": {"note": "字" * n} for n in range(250)}
    with World.create("tale.db", {"entities": entities}) as world:
        pages = [call("state")]
        world.apply({"creates": ["row:0"]})
        while (offset := pages[-1]["next_offset"]) is not None:
            pages.append(call("state", offset=offset, at=pages[0]["seq"]))
    assert len(pages) > 3
    assert [item for page in pages for item in page["entities"].items()] == list(entities.items())
    assert not any("clipped" in page for page in pages)


def test_the_log_is_paged_past_an_event_too_large_for_one_reply(world, call):
    world.apply_many({"text": "word " * (50_000 if n == 3 else 1)} for n in range(130))
    pages = [call("log")]
    while (since := pages[-1]["next_since"]) is not None:
        pages.append(call("log", since=since))
    assert [event["seq"] for page in pages for event in page["events"]] == list(range(1, 132))
    [clipped] = [page for page in pages if page.get("clipped")]
    assert clipped["events"][0]["text"].endswith("more characters)")


def test_a_rejection_with_many_faults_keeps_the_first_ones_whole(world, call):
    faulty = tx(*(change("char:mei", f"field{n}", 1) for n in range(190)))
    reply = call("apply", transaction=faulty, is_error=True)
    first, *_, rest = reply["diagnostics"]
    assert first == world.rejections()[0]["diagnostics"][0]
    assert rest == f"… ({191 - len(reply['diagnostics'])} more)"


LARGE = st.recursive(
    st.builds(str.__mul__, st.sampled_from("a\x00😀"), st.integers(0, 30_000)),
    lambda inner: (
        st.builds(lambda member, n: [member] * n, inner, st.integers(0, 6))
        | st.dictionaries(st.text(max_size=200), inner, max_size=3)
    ),
    max_leaves=4,
)


@settings(max_examples=30)
@given(LARGE)
def test_any_reply_is_brought_within_the_limit_and_one_within_it_is_untouched(value):
    reply = {"ok": True, "value": value}
    result = bounded(reply)
    assert len(dump_json(result)) <= MAX_BYTES
    assert result["ok"] is True
    assert (result == reply) == (len(dump_json(reply)) <= MAX_BYTES)
