"""A local host for any MCP Apps server: what `iacp app dev` runs, and what `iacp.handoff.testing` drives.

The conversation and every MCP call live here. The page, built from web/host, shows them and runs the widgets.
"""
