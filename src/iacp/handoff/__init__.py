"""Tool results that say what happens next, so that the model never has to guess."""

from iacp.handoff.results import AgentDirections, ToolResults

__all__ = ["AgentDirections", "ToolResults"]
