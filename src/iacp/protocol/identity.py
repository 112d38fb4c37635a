"""Who is speaking: an agent is `name@host:instance`, a person is a bare name, and the hub is `iacp`."""

import re

from iacp.protocol.errors import Refusal

HUB = "iacp"
PART = r"[a-z0-9][a-z0-9._-]{0,62}"

_NAME = re.compile(PART)
_AGENT = re.compile(f"{PART}@{PART}:{PART}")
_SPELLING = "letters, digits, dots, hyphens and underscores, at most 63, starting with a letter or digit"


def parse_agent(text: str) -> str:
    identity = text.lower()
    if not _AGENT.fullmatch(identity):
        raise Refusal(
            "bad_identity",
            f"{text[:200]!r} is not an agent's identity.",
            f"Use name@host:instance, where each part is {_SPELLING}.",
        )
    return identity


def parse_name(text: str) -> str:
    """The name of a person, a role, a token, a host or a workspace."""
    name = text.lower()
    if not _NAME.fullmatch(name):
        raise ValueError(f"a name is {_SPELLING}")
    if name == HUB:
        raise ValueError(f"`{HUB}` is the hub's own name")
    return name


def parse_member(text: str) -> str:
    """A person's name, or an agent's identity."""
    try:
        return parse_agent(text) if is_agent(text) else parse_name(text)
    except ValueError as error:
        raise Refusal("bad_identity", f"{text[:200]!r} is nobody's name: {error}.", "Correct it.") from None


def is_agent(identity: str) -> bool:
    return "@" in identity


def is_person(identity: str) -> bool:
    return identity != HUB and not is_agent(identity)


def short_forms(agent: str) -> tuple[str, str]:
    """`name` and `name@host`."""
    return agent.partition("@")[0], agent.partition(":")[0]


def short_name(agent: str) -> str:
    """Its name and the start of its instance: little to type, and the same for as long as the session lasts."""
    return f"{agent.partition('@')[0]}-{agent.partition(':')[2][:4].rstrip('._-')}"


def host_of(agent: str) -> str:
    return agent.partition("@")[2].partition(":")[0]
