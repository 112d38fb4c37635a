"""The doors: HTTP routes and the agents' MCP tools. Knows no coding client."""
