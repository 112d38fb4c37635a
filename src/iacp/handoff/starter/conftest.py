pytest_plugins = ["iacp.handoff.testing"]
