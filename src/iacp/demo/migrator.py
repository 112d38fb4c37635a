"""The agent that crashes. It is a process of its own, so that it can really be killed."""

import signal
import sys
from contextlib import nullcontext
from pathlib import Path

from iacp.sdk import Client

if __name__ == "__main__":
    marker, *resources = sys.argv[1:]
    with Client().lease(*resources, reason="split the address column", ttl=2) if resources else nullcontext():
        Path(marker).touch()
        print("halfway", flush=True)
        signal.pause()
