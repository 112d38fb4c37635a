"""Making, checking and ending tokens. Only a digest of each is kept.

A secret is `iacp_<workspace>_<random>`, so it names the workspace in which to look it up. In a browser, a
short code from the command line becomes a sign-in: a token of that client's own.
"""

import hashlib
import hmac
import re
import secrets
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Any

from iacp.protocol.answers import OneToken, Redeemed, Tokens
from iacp.protocol.commands import CreateToken, Invite, ListTokens, Redeem, RevokeToken, SignIn
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.identity import parse_agent, parse_member
from iacp.rules.entries import PersonEntry, TokenEntry
from iacp.rules.pagination import page
from iacp.rules.world import Caller, World

INVITATION_LASTS = timedelta(days=1)
USED_WITHIN = timedelta(minutes=1)
CODE_LASTS = timedelta(minutes=10)
SIGN_IN_LASTS = timedelta(days=90)
# Nothing that is easily misread. Twelve of them are 58 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTWXYZ"


def workspace_of(secret: str) -> str:
    return secret.removeprefix("iacp_").rpartition("_")[0]


def digest_of(secret: str) -> str:
    # A secret is at least 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def has_signed(token: TokenEntry, body: bytes, signature: str) -> bool:
    """Whether that is the body's HMAC-SHA256 under the token's secret, in hex.

    HMAC replaces a key of over 64 bytes with its SHA-256 (RFC 2104). A webhook's secret is that long, so its digest
    serves, and the secret need not be kept.
    """
    expected = hmac.new(bytes.fromhex(token.digest), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())


def unauthorized() -> Refusal:
    return Refusal(
        "unauthorized",
        "The token is missing, wrong, expired or revoked.",
        "Send `Authorization: Bearer <token>`. An admin makes one with `iacp token create`.",
    )


def caller_with(token: TokenEntry, agent: str | None, acting_as: str | None = None) -> Caller:
    """Who the holder of this token is, given the headers `IACP-Agent` and `IACP-As`."""
    if token.only_for_webhooks:
        raise Refusal("forbidden", "This token can only post webhooks.", "Use a token with another role.")
    if acting_as is not None and token.role != "bridge":
        raise Refusal("forbidden", "Only a bridge's token can act for another.", "Leave out IACP-As.")
    if token.role != "agent":
        if agent is not None:
            raise Refusal("forbidden", "Only an agent's token can act as an agent.", "Leave out IACP-Agent.")
        if token.role == "bridge":
            # By itself it has a name that no member can have, and so nobody's inbox or keys.
            return _matching(token, parse_member(acting_as)) if acting_as else Caller(f"bridge/{token.name}", token)
        return Caller(token.name, token)
    if agent is None:
        raise Refusal("bad_identity", "An agent's token needs an identity.", "Send IACP-Agent: name@host:instance.")
    return _matching(token, parse_agent(agent))


def webhook_caller(token: TokenEntry) -> Caller:
    """Under a name that no member can have."""
    if not token.only_for_webhooks:
        step = "Make one with `iacp token create NAME --role webhook`."
        raise Refusal("forbidden", "A webhook needs a token that can do nothing else.", step)
    return Caller(f"webhook/{token.name}", token)


def _matching(token: TokenEntry, identity: str) -> Caller:
    if not any(fnmatchcase(identity, pattern) for pattern in (token.identity or "").split(",")):
        detail = f"This token cannot act as {identity}."
        raise Refusal("forbidden", detail, f"Use an identity that matches {token.identity}.")
    return Caller(identity, token)


def note_use(world: World, caller: Caller) -> None:
    """Judged again in the queue, so that nothing lands after its token's revocation."""
    if caller.token.workspace != world.state.workspace:
        return
    token = world.state.tokens.get(caller.token.digest)
    if token is None:
        raise unauthorized()
    if token.used_at is None or world.now - token.used_at >= USED_WITHIN:
        world.put(token.but(used_at=world.now))


def create(world: World, caller: Caller, command: CreateToken) -> OneToken:
    is_delegate = command.role in ("agent", "bridge")
    for field in ("identity", "person"):
        if getattr(command, field) and not is_delegate:
            raise invalid(field, "only an agent's or a bridge's token has one")
    patterns = (command.identity or ("*" if command.role == "bridge" else f"{command.name}@*")).lower().split(",")
    identity = ",".join(_pattern(each.strip(), command.role) for each in patterns) if is_delegate else None
    return issue(
        world,
        name=command.name,
        role="viewer" if command.role == "webhook" else command.role,
        only_for_webhooks=command.role == "webhook",
        person=(command.person or caller.id) if is_delegate else command.name,
        identity=identity,
        expires_at=world.now + timedelta(seconds=command.ttl) if command.ttl else None,
    )


def _pattern(glob: str, role: str) -> str:
    if role == "bridge":
        return glob
    if not ("*" in glob or ("@" in glob and ":" in glob)):
        raise invalid("identity", "it can match no name@host:instance; try a pattern such as *@ci")
    return glob if ":" in glob or glob.endswith("*") else f"{glob}:*"


def invite(world: World, caller: Caller, command: Invite) -> OneToken:
    expires_at = world.now + INVITATION_LASTS
    return issue(world, name=command.name, role="invite", person=command.name, expires_at=expires_at)


def redeem(world: World, caller: Caller, command: Redeem) -> Redeemed:
    end(world, caller.token)
    person = caller.token.person
    # Two laptops called `macbook` must not be able to speak for each other's agents.
    taken = {token.identity for token in world.state.tokens.all() if token.person != person}
    host = command.host
    while f"*@{host}:*" in taken:
        host = f"{command.host[:56]}-{secrets.token_hex(2)}"
    own, for_agents = issue_pair(world, person, host, role="person")
    return Redeemed(person=person, workspace=world.state.workspace, host=host, token=own, agent_token=for_agents)


def issue_pair(world: World, person: str, host: str, **traits: Any) -> tuple[str, str]:
    """The secrets of a person's token, and of one for the agents on their machine."""
    own = issue(world, name=person, person=person, **traits)
    for_agents = issue(world, name=host, person=person, role="agent", identity=f"*@{host}:*")
    return str(own.secret), str(for_agents.secret)


def issue(world: World, secret: str | None = None, **traits: Any) -> OneToken:
    workspace = world.state.workspace
    # See `has_signed`.
    size = 32 if traits.get("only_for_webhooks") else 24
    secret = secret or f"iacp_{workspace}_{secrets.token_hex(size)}"
    token = TokenEntry(
        id=world.next("token"), workspace=workspace, created_at=world.now, digest=digest_of(secret), **traits
    )
    if token.role not in ("viewer", "code") and (
        token.person not in world.state.people or world.state.people[token.person].via
    ):
        if token.person in world.state.roles:
            raise Refusal("name_taken", f"{token.person} is a role's name.", "Choose another name.")
        world.put(PersonEntry(name=token.person))
    return OneToken(token=world.put(token), secret=secret)


def list_tokens(world: World, caller: Caller, command: ListTokens) -> Tokens:
    tokens, cursor = page(world.state.tokens.all(), command, key=lambda token: token.id)
    return Tokens(tokens=list(tokens), next=cursor, seq=world.seq)


def revoke(world: World, caller: Caller, command: RevokeToken) -> OneToken:
    token = next((each for each in world.state.tokens.all() if each.id == command.id), None)
    if token is None:
        raise not_found(f"token {command.id} in force", "Use an id that `iacp token list` shows.")
    if token.is_owner and not caller.token.is_owner:
        raise Refusal("forbidden", "That is the token of the hub's operator.", "Only they can revoke it.")
    return OneToken(token=end(world, token))


def end(world: World, token: TokenEntry) -> TokenEntry:
    for child in world.state.tokens_from[token.digest]:
        world.put(child.but(revoked=True))
    return world.put(token.but(revoked=True))


def make_code(world: World, caller: Caller, command: SignIn) -> OneToken:
    own = caller.token
    if own.parent:
        raise Refusal("forbidden", "A sign-in cannot make a code for another.", "Run `iacp code`.")
    groups = ["".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(3)]
    traits = {"name": own.name, "person": own.person, "parent": own.digest, "expires_at": world.now + CODE_LASTS}
    made = issue(world, "".join(groups), role="code", **traits)
    return OneToken(token=made.token, secret="-".join(groups))


def code_digest(code: str) -> str:
    return digest_of(re.sub(r"[\W_]", "", code.upper()))


def redeem_code(world: World, digest: str, client: str) -> OneToken:
    """An admin's sign-in is only a person's: it cannot manage tokens."""
    code = world.state.tokens.get(digest)
    parent = world.state.tokens.get(code.parent or "") if code and code.role == "code" else None
    if not (code and parent):
        raise wrong_code()
    end(world, code)
    return issue(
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
