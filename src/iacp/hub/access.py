"""Who is calling. A token is looked up in memory, and judged again in the queue, where a revocation is certain."""

import asyncio
import math
import time
from typing import cast

from iacp.hub import tokens
from iacp.hub.config import ConfigFile
from iacp.hub.jobs import Job
from iacp.hub.workspaces import Workspaces
from iacp.protocol.answers import OneToken
from iacp.protocol.errors import Refusal
from iacp.protocol.identity import HUB
from iacp.rules.entries import TokenEntry
from iacp.rules.world import Caller

DEFAULT_WORKSPACE = "default"
# In seconds: how long each code waits to be judged, once there have been too many wrong ones.
CODES_WAIT = 1


class Access:
    def __init__(self, workspaces: Workspaces, config: ConfigFile) -> None:
        self._workspaces = workspaces
        self._config = config
        self._guesses = Throttle("wrong codes", per_minute=10)
        self._rates: dict[str, Throttle] = {}

    async def authenticate(self, secret: str, agent: str | None = None, acting_as: str | None = None) -> Caller:
        if token := await self.token(secret):
            self.count_call(token)
            return tokens.caller_with(token, agent, acting_as)
        raise tokens.unauthorized()

    async def authenticate_webhook(self, secret: str) -> Caller:
        if token := await self.token(secret):
            self.count_call(token)
            return tokens.webhook_caller(token)
        raise tokens.unauthorized()

    async def authenticate_signature(self, workspace: str, body: bytes, signature: str) -> Caller:
        """For a webhook that signs its body with its secret, in place of sending that."""
        if (token := self._signer(workspace, body, signature)) is None:
            await self._workspaces.catch_up(workspace)
        if token := token or self._signer(workspace, body, signature):
            self.count_call(token)
            return tokens.webhook_caller(token)
        raise Refusal(
            "unauthorized",
            f"The signature is missing, or is not that of a webhook's token in the workspace {workspace}.",
            "Use the secret from `iacp token create NAME --role webhook`, and name its workspace with `?workspace=`.",
        )

    async def token(self, secret: str) -> TokenEntry | None:
        workspace = tokens.workspace_of(secret)
        return await self.token_by_digest(workspace, tokens.digest_of(secret)) if workspace else None

    async def token_by_digest(self, workspace: str, digest: str) -> TokenEntry | None:
        if (token := self._known(workspace, digest)) is None:
            # Another node may have made it an instant ago.
            await self._workspaces.catch_up(workspace)
        return token or self._known(workspace, digest)

    def count_call(self, token: TokenEntry) -> None:
        if rate := self._config.recent().limits.calls_per_minute:
            if token.digest not in self._rates or self._rates[token.digest].per_minute != rate:
                self._rates[token.digest] = Throttle("calls with this token", per_minute=rate)
            self._rates[token.digest].count()

    async def sign_in(self, code: str, client: str) -> OneToken:
        """Spend a one-time code, of any workspace, on a token of that client's own.

        A guesser cannot be told from anyone else, so too many wrong codes slow everyone and lock nobody out. The wait
        comes before the verdict, or a guesser could take a slow answer for a no and hang up.
        """
        digest = tokens.code_digest(code)
        # Counted before it is known to be wrong, so that guesses which come together do not all pass as the first.
        if not (is_prompt := self._guesses.take()):
            await asyncio.sleep(CODES_WAIT)
        await self._workspaces.catch_up()
        workspace = next((each for each in self._workspaces if digest in each.state.tokens), None)
        if workspace is None:
            raise tokens.wrong_code() if is_prompt else _too_many_wrong_codes()
        if is_prompt:
            self._guesses.give_back()
        return cast(
            OneToken, await workspace.submit(Job(HUB, lambda world, _: tokens.redeem_code(world, digest, client)))
        )

    async def sign_out(self, token: TokenEntry) -> None:
        await self._workspaces.open(token.workspace).submit(Job(HUB, lambda world, _: tokens.end(world, token)))

    async def enrol_operator(self, person: str, host: str) -> tuple[str, str]:
        """New secrets for whoever runs the hub, and for the agents on their machine."""
        job = Job(HUB, lambda world, _: tokens.issue_pair(world, person, host, role="admin", is_owner=True))
        return cast(tuple[str, str], await self._workspaces.open(DEFAULT_WORKSPACE).submit(job))

    def _known(self, name: str, digest: str) -> TokenEntry | None:
        workspace = self._workspaces.get(name)
        return workspace.state.tokens.get(digest) if workspace else None

    def _signer(self, name: str, body: bytes, signature: str) -> TokenEntry | None:
        workspace = self._workspaces.get(name)
        known = workspace.state.tokens.all() if workspace else []
        return next(
            (each for each in known if each.only_for_webhooks and tokens.has_signed(each, body, signature)), None
        )


def _too_many_wrong_codes() -> Refusal:
    wrong = tokens.wrong_code()
    detail = f"{wrong.detail} There have been too many wrong codes, so the hub is slow to judge each."
    return Refusal("too_many", detail, wrong.next_step, retry_after=CODES_WAIT)


class Throttle:
    """A limit on how often something may happen: a bucket that holds a minute's worth, and refills steadily."""

    def __init__(self, what: str, per_minute: float) -> None:
        self._what = what
        self.per_minute = self._left = per_minute
        self._at = time.monotonic()

    def take(self) -> bool:
        """False if the limit has been reached."""
        now = time.monotonic()
        self._left, self._at = min(self.per_minute, self._left + (now - self._at) * self.per_minute / 60), now
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def give_back(self) -> None:
        self._left += 1

    def count(self) -> None:
        if not self.take():
            seconds = math.ceil((1 - self._left) * 60 / self.per_minute)
            detail = f"There have been too many {self._what}: the limit is {self.per_minute:g} a minute."
            raise Refusal("too_many", detail, f"Try again in {seconds} s.", retry_after=seconds)
