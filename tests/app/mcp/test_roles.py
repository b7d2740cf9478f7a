"""A role's tools, over MCP in both of its ways of asking, and in a tool loop."""

import asyncio
import json

import pytest
from jsonschema import Draft202012Validator
from mcp import Client, MCPError, types
from openai.types.chat import ChatCompletionMessageFunctionToolCall

from canonlog import InputError, World
from canonlog.mcp import build_server
from tests.support.given import to
from tests.support.market import market

ANN = {"role": "shopper", "by": "customer:ann"}
MODES = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])


@pytest.fixture
def shop():
    with World.create("shop.db", market()) as world:
        yield world


def talk(tools, conversation, **options):
    async def run():
        async with Client(build_server(tools), **options) as client:
            return await conversation(client)

    return asyncio.run(run())


def cancel(client):
    return client.call_tool("cancel", {"order": "a1"})


def status(shop):
    return shop.state()["order:a1"]["status"]


def codes(reply):
    return [found["code"] for found in reply["diagnostics"]]


def test_a_role_is_offered_its_actions_and_little_else(shop):
    async def conversation(client):
        with pytest.raises(MCPError, match="there is no tool"):
            await client.call_tool("apply", {"transaction": {}})
        found = await client.call_tool("state", {"where": ["status=pending"]})
        return (await client.list_tools()).tools, found.structured_content

    listed, found = talk(shop.tools(**ANN), conversation)
    assert [tool.name for tool in listed] == ["context", "state", "cancel", "move"]
    assert listed[2].description == "Cancel an order that has not shipped."
    assert listed[2].input_schema["required"] == ["order"]
    assert (list(found["entities"]), found["total"]) == (["order:a1"], 1)


@MODES
@pytest.mark.parametrize("answer", ["accept", "decline", "cancel"])
def test_the_person_sees_the_effect_and_decides(shop, mode, answer):
    asked = []

    async def person(_context, question):
        asked.append(question.message)
        assert status(shop) == "pending"
        return types.ElicitResult(action=answer)

    result = talk(shop.tools(**ANN), cancel, mode=mode, elicitation_callback=person)
    [question] = asked
    assert 'order:a1.status: "pending" → "cancelled"' in question
    assert "ledger" not in question
    is_yes = answer == "accept"
    assert (result.is_error, status(shop)) == (not is_yes, "cancelled" if is_yes else "pending")


@MODES
def test_a_client_that_cannot_ask_is_refused(shop, mode):
    result = talk(shop.tools(**ANN), cancel, mode=mode)
    assert (codes(result.structured_content), status(shop)) == (["unconfirmed"], "pending")


def test_a_yes_counts_only_for_the_call_that_was_shown(shop):
    shop.apply({"state_changes": [to("order:a2.status", "pending")]})
    yes = {"confirm": types.ElicitResult(action="accept")}

    async def conversation(client):
        def call(order, **more):
            return client.session.call_tool(
                "cancel", {"order": order}, allow_input_required=True, **more
            )

        unasked = await call("a1", input_responses=yes)
        return await call("a2", input_responses=yes, request_state=unasked.request_state)

    async def never(*_):
        raise AssertionError

    result = talk(shop.tools(**ANN), conversation, elicitation_callback=never)
    assert (type(result), shop.seq) == (types.InputRequiredResult, 2)


def test_a_tool_loop(shop):
    tools = shop.tools(**ANN, confirm=lambda asked: asked.calls[0].name == "cancel")
    for each in tools.definitions:
        Draft202012Validator.check_schema(each["function"]["parameters"])
    function = {"name": "cancel", "arguments": '{"order": "a1"}'}
    call = ChatCompletionMessageFunctionToolCall(id="c1", type="function", function=function)
    message = tools.answer(call)
    assert (message["tool_call_id"], json.loads(message["content"])["ok"]) == ("c1", True)
    assert codes(tools.call("cancel", {"order": "a1"})) == ["requirement"]
    assert len(shop.rejections()) == 1


@pytest.mark.parametrize("confirm", [None, lambda asked: False, lambda asked: "no"])
def test_without_a_yes_nothing_is_done_even_through_apply(shop, confirm):
    transaction = {"actions": [{"name": "cancel", "args": {"order": "a1"}}]}
    reply = shop.tools(role="owner", confirm=confirm).call("apply", {"transaction": transaction})
    assert (codes(reply), shop.seq) == (["unconfirmed"], 1)


def test_a_yes_lapses_if_the_effect_has_changed(shop):
    def meanwhile(_asked):
        return shop.act("cancel", order="b1").ok

    reply = shop.tools(role="owner", confirm=meanwhile).call("cancel", {"order": "a1"})
    assert (codes(reply), status(shop)) == (["unconfirmed"], "pending")


@pytest.mark.parametrize(
    "arguments", ["{", "[]", {"address": "x", "by": "customer:bob"}, {"role": "owner"}]
)
def test_what_a_model_sends_cannot_choose_the_caller_or_raise(shop, arguments):
    assert (shop.tools(**ANN).call("move", arguments)["ok"], shop.seq) == (False, 1)


def test_a_restricted_world_cannot_be_widened(shop):
    ann = shop.as_role(**ANN)
    for widen in (
        lambda: ann.as_role("owner"),
        lambda: ann.as_role("shopper", "customer:bob"),
        lambda: ann.tools(role="regular"),
        lambda: ann.act("move", address="x", by="customer:bob"),
        lambda: ann.act("ship", order="a1", role="owner"),
    ):
        with pytest.raises(InputError, match="are fixed"):
            widen()


def test_a_characters_tools_keep_its_secrets(world):
    tools = world.as_viewpoint("Shen Yan").tools()
    calls = [(name, {}) for name in ("state", "log", "rules")] + [("why", {"object": "Zhao Qi"})]
    replies = [tools.call(*call) for call in calls]
    assert not any("error" in reply for reply in replies)
    assert "vault-of-gold" in json.dumps(replies)
    assert "vault-empty" not in json.dumps([replies, tools.definitions])


@pytest.mark.parametrize("command", [["mcp"], ["play"], ["do", "Cancel a1."]])
def test_a_model_is_not_the_owner_by_default(cli, shop, endpoint, command):
    done = cli(command[0], "shop.db", *command[1:], *endpoint.flags, "--json")
    assert "--role shopper or regular" in done.json["error"]
    assert endpoint.requests == []


def test_the_commands_take_a_role(cli, shop, endpoint):
    flags = ["--role", "shopper", "--by", "customer:ann", "--json"]
    assert cli("state", "shop.db", "order:*", "--count", *flags).json["count"] == 2
    assert codes(cli("act", "shop.db", "ship", "order=a1", *flags).json) == ["forbidden"]
    endpoint.script({"actions": [{"name": "move", "args": ["2 Birch Lane"]}]})
    typed = "I move in with Bob.\n/state\n/state * --role=owner\n/audit\n/rejections\n"
    played = cli("play", "shop.db", *flags, *endpoint.flags, stdin=typed)
    told = json.dumps([played.lines, endpoint.requests])
    assert "No two customers share an address" in endpoint.said()
    assert "order:a2" in told
    assert not any(word in told for word in ("customer:bob", "order:b1", "ship(", "edit("))
