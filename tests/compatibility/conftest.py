import fcntl

import pytest

from tests.support.releases import RELEASES, Installation


@pytest.fixture(scope="session", params=[pytest.param(version, marks=pytest.mark.slow) for version in RELEASES])
def release(request, tmp_path_factory):
    """Each release in turn. The first worker that needs one installs it for all."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if hasattr(request.config, "workerinput") else own
    installation = Installation(request.param, shared / f"release-{request.param}")
    with (shared / "releases.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return installation if installation.iacp.exists() else installation.install()
