import asyncio

import pytest

from iacp.hub import access
from iacp.hub.workspaces import Workspaces
from iacp.sdk import Refusal


def test_past_ten_wrong_codes_each_code_waits_for_its_verdict_and_right_ones_do_not_count(team, monkeypatch):
    """The wait is made endless, so that whatever is answered has not waited."""
    monkeypatch.setattr(access, "CODES_WAIT", 3600)
    codes = [team.person("dana").tokens.sign_in().secret for _ in range(12)]

    async def main():
        workspaces = Workspaces(team.store, team.config)
        door = access.Access(workspaces, team.config)
        for code in codes[:11]:
            assert (await door.sign_in(code, "console")).token.name == "dana"
        attempts = [asyncio.create_task(door.sign_in(code, "console")) for code in (*["WRONG"] * 30, codes[11])]
        for prompt in attempts[:10]:
            with pytest.raises(Refusal, match="That code is wrong"):
                await prompt
        await workspaces.catch_up()
        assert all(each.cancel() for each in attempts[10:])
        await workspaces.close()

    asyncio.run(main())
