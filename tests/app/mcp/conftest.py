import asyncio
import json

import pytest
from mcp import Client

from canonlog import World
from canonlog.mcp import build_server
from canonlog.world.tools.replies import MAX_BYTES


@pytest.fixture
def call(endpoint):
    """Calls a tool on tale.db through the SDK's client, with the server in this process."""

    async def exchange(world, tool, arguments):
        async with Client(
            build_server(world.tools(**endpoint.settings)), raise_exceptions=True
        ) as client:
            return await client.call_tool(tool, arguments)

    def call(tool, *, is_error=False, **arguments):
        with World.open("tale.db") as world:
            result = asyncio.run(exchange(world, tool, arguments))
        [content] = result.content
        assert result.is_error == is_error, content.text
        assert len(content.text.encode()) <= MAX_BYTES
        assert json.loads(content.text) == result.structured_content
        return result.structured_content

    return call
