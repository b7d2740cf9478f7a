import asyncio
import json

import pytest
from mcp import Client

from canonlog.engine.store import open_world
from canonlog.mcp.replies import MAX_BYTES
from canonlog.mcp.server import build_server


@pytest.fixture
def call():
    """Calls a tool on tale.db through the SDK's client, with the server in this process."""

    async def exchange(ledger, tool, arguments):
        async with Client(build_server(ledger, "agent"), raise_exceptions=True) as client:
            return await client.call_tool(tool, arguments)

    def call(tool, *, is_error=False, **arguments):
        with open_world("tale.db") as ledger:
            result = asyncio.run(exchange(ledger, tool, arguments))
        [content] = result.content
        assert result.is_error == is_error, content.text
        assert len(content.text.encode()) <= MAX_BYTES
        assert json.loads(content.text) == result.structured_content
        return result.structured_content

    return call
