import asyncio
import signal

import pytest

from iacp.sdk import HubUnavailable, Refusal, coordinated

REPORTER = "reporter@mac:main"


@pytest.fixture(params=["sync", "async"])
def hooked(request):
    """Decorates a plain function as either kind, and gives back something to call."""

    def decorate(function, hub, **options):
        decorator = coordinated("reporter@mac", url=hub.url, token=hub.agent_token, **options)
        if request.param == "sync":
            return decorator(function)

        @decorator
        async def awaited(prompt):
            return function(prompt)

        return lambda prompt: asyncio.run(awaited(prompt))

    return decorate


def state_of(workspace):
    return {agent.id: agent.state for agent in workspace.admin.agents.list().agents}[REPORTER]


def test_it_is_briefed_works_under_its_leases_and_turns_idle(workspace, hooked):
    workspace.agent("analyst").messages.post(text="Q3 was 4.2M")

    def report(prompt):
        return prompt, state_of(workspace), [lease.resources for lease in workspace.admin.leases.list().leases]

    run = hooked(report, workspace, leases=["report:weekly"])
    for _ in range(2):
        prompt, state, leases = run("Write it.")
        assert prompt.startswith(f"[IACP] You are {REPORTER}")
        assert prompt.endswith('"Q3 was 4.2M"\n\nWrite it.')
        assert "tool" not in prompt
        assert (state, leases) == ("working", [["report:weekly"]])
        assert (state_of(workspace), workspace.admin.leases.list().leases) == ("idle", [])


@pytest.mark.promise("quiet")
def test_one_that_remembers_gets_its_bare_prompt_when_nothing_is_new(workspace, hooked):
    run = hooked(lambda prompt: prompt, workspace, remembers=True)
    assert "You are" in run("First.")
    assert run("Second.") == "Second."


def test_mail_that_comes_meanwhile_has_it_called_again_once(workspace, hooked):
    prompts = []

    def report(prompt):
        if not prompts:
            workspace.admin.messages.post(text="Leave out July", to=["reporter"])
        prompts.append(prompt)
        return f"draft {len(prompts)}"

    assert hooked(report, workspace)("Write it.") == "draft 2"
    assert all(part in prompts[1] for part in ("Write it.", '"draft 1"', '"Leave out July"'))
    assert "unanswered" in workspace.admin.inbox.list().items[0].message.text


@pytest.mark.promise("kept")
def test_a_run_that_fails_loses_no_mail_and_no_lease(workspace, hooked):
    hooked(lambda prompt: prompt, workspace)("Join.")
    workspace.admin.messages.post(text="Use euros", to=["reporter"], intent="inform")
    with pytest.raises(ZeroDivisionError):
        hooked(lambda prompt: 1 / 0, workspace, leases=["report:weekly"])("Write it.")
    assert (state_of(workspace), workspace.admin.leases.list().leases) == ("idle", [])
    assert [item.status for item in workspace.admin.inbox.list(owner=REPORTER).items] == ["unread"]


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_with_the_hub_down_or_hung_it_runs_and_warns_once(hub, hooked, caplog, fault):
    hub.process.send_signal(fault)
    assert hooked(lambda prompt: prompt.upper(), hub)("write it") == "WRITE IT"
    assert caplog.text.count("not protecting") == 1


def test_with_the_hub_down_one_that_declared_a_lease_does_not_run(hub):
    hub.process.kill()
    run = coordinated("a@mac", url=hub.url, token=hub.agent_token, leases=["a:b"])(lambda prompt: pytest.fail("it ran"))
    with pytest.raises(HubUnavailable):
        run("Deploy.")


def test_a_wrong_token_is_an_error_and_not_an_outage(workspace):
    with pytest.raises(Refusal, match="token"):
        coordinated("a@mac", url=workspace.url, token="wrong")(lambda prompt: prompt)("Go.")


def test_a_method_keeps_its_other_arguments_and_an_inner_run_does_not_end_the_turn(workspace):
    hooks = coordinated("reporter@mac", url=workspace.url, token=workspace.agent_token)

    class Reporter:
        @hooks
        def outline(self, question, *, points=3):
            return question.endswith("Outline."), points

        @hooks
        def write(self, style, prompt):
            return style, self.outline("Outline.", points=5), state_of(workspace)

    assert Reporter().write("terse", prompt="Write.") == ("terse", (True, 5), "working")


def test_an_async_object_runs_under_its_leases_and_a_hidden_coroutine_is_refused(workspace):
    hooks = coordinated("reporter@mac", url=workspace.url, token=workspace.agent_token, leases=["report:weekly"])

    class Reporter:
        async def __call__(self, prompt):
            return [lease.resources for lease in workspace.admin.leases.list().leases]

    assert asyncio.run(hooks(Reporter())("Write.")) == [["report:weekly"]]
    with pytest.raises(TypeError, match="async def"):
        hooks(lambda prompt: Reporter()(prompt))("Write.")
