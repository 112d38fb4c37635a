"""What the tools say of whose words they hand to a model."""

import pytest

from tests.handoff.shop import Caller
from tests.server.test_mcp import use


@pytest.mark.promise("inert")
@pytest.mark.only_on("sqlite")
def test_the_tools_say_which_words_are_the_users_and_a_models_under_their_token_are_not(workspace):
    workspace.agent("me").agents.join()
    app = Caller(f"{workspace.url}/app/mcp", auth=workspace.token)
    app("send_message", text="by the app's model", to=["me"], action_id="1")
    use(workspace, None, "post", text="by another model", to=["me"])
    assert "Your user wrote" not in use(workspace, "me", "inbox")[0]
    genuine = workspace.admin.messages.post(text="by hand", to=["me"]).message
    for tool, arguments in (("inbox", {}), ("history", {"id": genuine.id})):
        assert f"Your user wrote {genuine.id}:" in use(workspace, "me", tool, **arguments)[0]

    workspace.person("eli").tasks.create(title="Eli's")
    use(workspace, None, "task", action="create", title="A model's")
    workspace.admin.tasks.create(title="Dana's", body="All of it")
    steps = [use(workspace, "me", "task", action="claim") for _ in range(3)]
    assert [("teammate" in step, "Your user wrote" in step) for step, _ in steps] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    assert steps[2][1]["tasks"][0]["body"] == "All of it"
