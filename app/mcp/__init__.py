"""One world, served to an agent over the Model Context Protocol. It may ask a `Toolbox`.

This uses the SDK's low-level server, because the high-level one drops an argument that it does
not know: `apply` with a made-up `dry_run` would commit.
"""

import asyncio
import json
import signal
from collections import OrderedDict
from importlib.metadata import version
from secrets import token_urlsafe
from typing import Any, TypeAlias

from mcp import MCPError, stdio_server, types
from mcp.server import Server, ServerRequestContext
from mcp_types.version import is_version_at_least

from canonlog.compiler import show, suggest
from canonlog.engine.text import dump_json
from canonlog.world.tools import Confirmation, Toolbox
from canonlog.world.tools.listing import Listing
from canonlog.world.tools.replies import ToolReply
from canonlog.world.tools.toolbox import NOT_ASKED

_Call: TypeAlias = types.CallToolRequestParams

# From this version on, a server asks by its result, and the client calls again with the answer.
_ASKS_BY_RESULT = "2026-07-28"
# With no field to fill in, to accept the form is to say yes.
_YES_OR_NO = {"type": "object", "properties": {}}
_QUESTION = "confirm"
_MAX_OPEN_QUESTIONS = 100


def serve(tools: Toolbox) -> None:
    """Answer on standard input and output until the client hangs up."""
    server = build_server(tools)

    async def run() -> None:
        async with stdio_server() as (requests, responses):
            await server.run(requests, responses, server.create_initialization_options())

    # As an exception, Ctrl-C would wait for the SDK's thread, which is blocked on standard input.
    # Ending at once is safe, because a commit is whole or absent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(run())


def build_server(tools: Toolbox) -> Server:
    """Build the server of one caller's tools."""
    handlers = _Handlers(tools)
    return Server(
        "canonlog",
        version=version("canonlog"),
        instructions=tools.instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )


class _Handlers:
    def __init__(self, tools: Toolbox) -> None:
        self._tools = tools
        # Each is under a token that cannot be guessed, and is answered once.
        self._open: OrderedDict[str, tuple[_Call, Confirmation]] = OrderedDict()

    async def list_tools(self, _context: object, _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(*each) for each in self._tools.listings.items()])

    async def call_tool(
        self, context: ServerRequestContext, call: _Call
    ) -> types.CallToolResult | types.InputRequiredResult:
        tools = self._tools
        if call.name not in tools.listings:
            message = f"there is no tool {show(call.name)}: {suggest(call.name, tools.listings)}"
            raise MCPError(types.INVALID_PARAMS, message)
        first, asked = self._open.pop(call.request_state or "", (call, None))
        answer: object = (call.input_responses or {}).get(_QUESTION)
        if asked is None or (first.name, first.arguments) != (call.name, call.arguments):
            result = await asyncio.to_thread(tools.prepare, call.name, call.arguments)
            if not isinstance(result, Confirmation):
                return self._result(call, result)
            if not _can_ask(context):
                return self._result(call, tools.refuse(result, NOT_ASKED))
            if is_version_at_least(context.protocol_version, _ASKS_BY_RESULT):
                return self._question(call, result)
            asked, answer = result, await _elicit(context, result)
        is_yes = isinstance(answer, types.ElicitResult) and answer.action == "accept"
        reply = await asyncio.to_thread(tools.commit if is_yes else tools.refuse, asked)
        return self._result(call, reply)

    def _question(self, call: _Call, asked: Confirmation) -> types.InputRequiredResult:
        if len(self._open) == _MAX_OPEN_QUESTIONS:
            self._open.popitem(last=False)
        self._open[token := token_urlsafe()] = call, asked
        form = types.ElicitRequestFormParams(message=str(asked), requested_schema=_YES_OR_NO)
        requests: Any = {_QUESTION: types.ElicitRequest(params=form)}
        return types.InputRequiredResult(input_requests=requests, request_state=token)

    def _result(self, call: _Call, reply: ToolReply) -> types.CallToolResult:
        text = dump_json(reply).decode()
        is_refused = self._tools.listings[call.name].writes and not reply["ok"]
        return types.CallToolResult(
            content=[types.TextContent(text=text)],
            structured_content=json.loads(text),
            is_error=is_refused or "error" in reply,
        )


def _tool(name: str, tool: Listing) -> types.Tool:
    """An action needs no hints: without any, a client takes it to write, and for good."""
    hints = None
    if tool.general:
        is_open = tool.general.calls_a_model
        hints = types.ToolAnnotations(read_only_hint=not tool.writes, open_world_hint=is_open)
    return types.Tool(
        name=name, description=tool.description, input_schema=tool.parameters, annotations=hints
    )


def _can_ask(context: ServerRequestContext) -> bool:
    """A bare `elicitation: {}` means forms."""
    able = context.session.client_capabilities
    modes = able.elicitation if able else None
    return modes is not None and (modes.form is not None or modes.url is None)


async def _elicit(context: ServerRequestContext, asked: Confirmation) -> types.ElicitResult | None:
    try:
        return await context.session.elicit_form(str(asked), _YES_OR_NO, context.request_id)
    except MCPError:
        return None
