"""`iacp mcp`: a light process that lives as long as its session, and is the hub's way into it."""
