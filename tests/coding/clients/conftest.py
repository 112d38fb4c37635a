import os
import subprocess

import pytest

from iacp.checkout.discovery import around
from iacp.local import home, repositories


@pytest.fixture
def shop(tmp_path, workspace, monkeypatch):
    """An enabled repository, for hooks that run in this process against a real hub."""
    variables = {"IACP_HOME": tmp_path / "data", "IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    subprocess.run(["git", "init", "-q", "-b", "main", "shop"], check=True, env=os.environ)
    home.write(home.MACHINE_FILE, {"host": "mac"})
    repositories.enable(around("shop"), None)
    return tmp_path / "shop"
