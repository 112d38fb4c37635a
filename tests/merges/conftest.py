import pytest


@pytest.fixture
def worktree(office, shop):
    def add(branch, start="main"):
        office.sh(shop, f"git worktree add -q -b {branch} ../{branch} {start}")
        return shop.parent / branch

    return add
