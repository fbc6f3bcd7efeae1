"""The MCP server, through which a desktop assistant asks its questions."""
