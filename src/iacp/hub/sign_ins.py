"""Proving in a browser who one is: a short code from the command line becomes a token of that client's own."""

import re
import secrets
from datetime import timedelta

from iacp.hub import tokens
from iacp.protocol.answers import OneToken
from iacp.protocol.commands import SignIn
from iacp.protocol.errors import Refusal
from iacp.rules.world import Caller, World

CODE_LASTS = timedelta(minutes=10)
SIGN_IN_LASTS = timedelta(days=90)
# Nothing that is easily misread. Twelve of them are 58 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTWXYZ"


def make_code(world: World, caller: Caller, command: SignIn) -> OneToken:
    own = caller.token
    if own.parent:
        raise Refusal("forbidden", "A sign-in cannot make a code for another.", "Run `iacp code`.")
    groups = ["".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(3)]
    traits = {"name": own.name, "person": own.person, "parent": own.digest, "expires_at": world.now + CODE_LASTS}
    made = tokens.issue(world, "".join(groups), role="code", **traits)
    return OneToken(token=made.token, secret="-".join(groups))


def digest_of(code: str) -> str:
    return tokens.digest_of(re.sub(r"[\W_]", "", code.upper()))


def redeem(world: World, digest: str, client: str) -> OneToken:
    """An admin's sign-in is only a person's: it cannot manage tokens."""
    code = world.state.tokens.get(digest)
    parent = world.state.tokens.get(code.parent or "") if code and code.role == "code" else None
    if not (code and parent):
        raise wrong_code()
    tokens.end(world, code)
    return tokens.issue(
        world,
        name=parent.name,
        person=parent.person,
        role="viewer" if parent.role == "viewer" else "person",
        client=client,
        parent=parent.digest,
        expires_at=min(filter(None, [parent.expires_at, world.now + SIGN_IN_LASTS])),
    )


def wrong_code() -> Refusal:
    return Refusal("unauthorized", "That code is wrong, used or expired.", "Run `iacp code` for a new one.")
