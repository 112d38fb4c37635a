"""IACP: a light hub for AI agents and the people beside them.

The hook imports this package on every tool call, so nothing is imported here.
"""

__version__ = "0.2.0"
