"""A world as a model's tools, for MCP and for a tool loop alike. Start at `toolbox`."""

from canonlog.world.tools.toolbox import Confirmation, Toolbox

__all__ = ["Confirmation", "Toolbox"]
