from tests.compatibility.public_names import found, listed

# One of each kind that is tried and not asked for, to show that trying can fail.
MADE_UP = {
    "error made_up 409",
    "iacp.toml limits.made_up = 1",
    "iacp.toml rule = [{made_up = 1}]",
    "route GET /made-up",
    "route GET /.well-known/made-up",
    "route GET /sign-in",
    "slack.toml made_up = 1",
}


def test_no_public_name_has_gone(shared_hub, machine):
    there = found(shared_hub, machine, listed() | MADE_UP)
    gone = sorted(listed() - there)
    assert not gone, "Programs rely on these, so put them back:\n" + "\n".join(gone)
    assert there & MADE_UP == set()
