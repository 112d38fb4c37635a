"""The channel that a person means: they say "shop" for `github.com/acme/shop`."""

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.fields import GENERAL
from iacp.server.tools.context import call


async def in_use() -> list[str]:
    agents = (await call(ops.agents_list(limit=limits.LONGEST_PAGE))).agents
    return sorted({GENERAL, *(name for agent in agents for name in agent.channels)})


async def meant_by(said: str) -> str:
    wanted = said.removeprefix("#").lower()
    fits = [name for name in await in_use() if f"/{name}".endswith(f"/{wanted}")]
    return fits[0] if len(fits) == 1 else wanted
