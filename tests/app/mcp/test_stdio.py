"""The command as a client starts it: a process of its own, with the SDK's client on its pipes."""

import asyncio
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, MCPError, StdioServerParameters

from canonlog.world.tools.general import FOR_THE_OWNER
from tests.support.transactions import KEY, LIN, MEI, SHEN, change, handover, tx

MANUAL = (Path(__file__).parents[3] / "docs" / "mcp.md").read_text("utf-8")


def converse(conversation, *arguments, **options):
    server = StdioServerParameters(command=sys.executable, args=["-m", "canonlog", *arguments])

    async def run():
        async with Client(server, **options) as client:
            return await conversation(client)

    return asyncio.run(run())


def test_a_client_is_rejected_repairs_its_transaction_from_the_evidence_and_commits(world):
    world.apply(
        tx(change(KEY, "holder", MEI, quote="gave Mei the key"), text="Lin gave Mei the key.")
    )
    transaction = handover(LIN, SHEN)

    async def conversation(client):
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        jsonschema.validate({"transaction": transaction}, listed["apply"].input_schema)
        arguments = [a for t in listed.values() for a in t.input_schema["properties"].values()]
        assert [argument for argument in arguments if "type" not in argument] == []
        assert [
            n
            for n, tool in listed.items()
            if tool.annotations and not tool.annotations.read_only_hint
        ] == [
            "apply",
            "merge",
        ]

        rejection = await client.call_tool("apply", {"transaction": transaction})
        [fault] = rejection.structured_content["diagnostics"]
        assert (rejection.is_error, fault["path"]) == (True, "state_changes[0].from")
        assert fault["set_by"] == {"seq": 2, "by": "user", "quote": "gave Mei the key"}

        transaction["state_changes"][0]["from"] = fault["actual"]
        return await client.call_tool("apply", {"transaction": transaction})

    configured = json.loads(re.search(r"```json\n(.*?)```", MANUAL, re.S)[1])
    command, _, *flags = configured["mcpServers"]["tale"]["args"]
    receipt = converse(conversation, command, "tale.db", *flags)

    assert (receipt.is_error, receipt.structured_content["seq"]) == (False, 3)
    last = world.why(KEY, "holder")[-1]
    assert (last.old, last.new, last.by) == (MEI, SHEN, "assistant")
    assert [note["by"] for note in world.rejections()] == ["assistant"]
    assert world.verify().ok


def test_read_only_neither_offers_nor_obeys_apply_and_keeps_to_its_branch(world):
    world.fork("draft").apply(handover(LIN, MEI))

    async def conversation(client):
        with pytest.raises(MCPError, match='there is no tool "apply"'):
            await client.call_tool("apply", {"transaction": handover(MEI, SHEN)})
        verdict = await client.call_tool("check", {"transaction": handover(MEI, SHEN)})
        return [tool.name for tool in (await client.list_tools()).tools], verdict.structured_content

    flags = ("--read-only", "--branch", "draft")
    names, verdict = converse(conversation, "mcp", "tale.db", *flags, mode="legacy")
    assert names == [
        "context",
        "state",
        "why",
        "log",
        "rules",
        "audit",
        "search",
        "ask",
        "bible",
        "check",
    ]
    assert (verdict["ok"], verdict["seq"]) == (True, None)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_an_interrupt_ends_the_server_while_its_input_is_open(world):
    command = [sys.executable, "-m", "canonlog", "mcp", "tale.db"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=60) == -signal.SIGINT


def test_a_missing_world_is_reported_before_serving(cli):
    run = cli("mcp", "absent.db")
    assert (run.status, run.out) == (2, "")
    assert "absent.db" in run.err


def test_a_missing_extra_is_named(cli, world, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    run = cli("mcp", "tale.db")
    assert run.status == 2
    assert ".[mcp]" in run.err


def test_the_manual_lists_each_tool_with_its_arguments():
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", MANUAL, re.M)
    assert {name: re.findall(r"`(\w+)`", arguments) for name, arguments in rows} == {
        name: list(tool.model_fields) for name, tool in FOR_THE_OWNER.items()
    }
