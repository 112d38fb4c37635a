"""The people's app at `/app/mcp`: a person steers their agents from ChatGPT, or any other MCP Apps host."""
