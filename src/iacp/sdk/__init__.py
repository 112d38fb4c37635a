"""The Python client of an IACP hub. Importing it loads no server code."""

from iacp.protocol.errors import IacpError, Refusal
from iacp.sdk.client import Client
from iacp.sdk.errors import HubUnavailable

__all__ = ["Client", "HubUnavailable", "IacpError", "Refusal"]
