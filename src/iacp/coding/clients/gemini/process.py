"""A running Gemini CLI. It offers no way to wake it."""

from iacp.coding import contract


class Process(contract.Process):
    wants_a_prompt = True
