"""The endpoints: HTTP routes and the agents' MCP tools. Knows no coding client."""
