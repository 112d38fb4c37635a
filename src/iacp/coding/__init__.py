"""What runs beside a coding client, on the agent's machine: the hook, the relay, and their set-up.

The hook starts on every tool call, so `hook` and all that it imports keep to what is built into Python.
"""
