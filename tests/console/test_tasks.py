import pytest
from playwright.sync_api import expect

from tests.console.pages import button, panel, rows, show

pytestmark = pytest.mark.slow


def test_tasks_are_handed_out_followed_cancelled_and_run_again(workspace, open_console):
    agent = workspace.agent("helper")
    agent.agents.join()
    page = open_console(workspace, workspace.admin)
    show(page, "Tasks")
    form, open_tasks = panel(page, "Hand out a task"), rows(page, "Open tasks")
    form.get_by_label("Title").fill("Build")
    form.get_by_label("Body").fill("Use **cents**")
    form.get_by_role("combobox", name="For").select_option("helper@mac:1")
    show(page, "Now")
    show(page, "Tasks")
    button(form, "Hand out").dblclick()
    expect(open_tasks).to_contain_text(["ready for helper@mac:1 to claim"])

    form.get_by_label("Title").fill("Ship")
    form.get_by_role("combobox", name="For").select_option("The next idle agent")
    form.get_by_role("combobox", name="After").select_option("#1 Build")
    form.get_by_label("Channel").fill("generl")
    button(form, "Hand out").click()
    expect(form).to_contain_text("Did you mean general?")
    assert agent.tasks.claim().task.body == "Use **cents**"
    expect(open_tasks).to_contain_text(["claimed by helper@mac:1", "waits for #1 Build, then goes to the next idle"])
    button(open_tasks.first, "#1 Build").click()
    expect(open_tasks.first.locator("strong")).to_have_text("cents")

    button(open_tasks.last, "Cancel task").click()
    button(open_tasks.last, "Cancel it now").click()
    expect(open_tasks.last).to_contain_text("Task 2 is cancelled.")
    agent.tasks.finish(id=1, status="failed", result="No compiler")
    failed = rows(page, "Ended tasks").filter(has_text="No compiler")
    button(failed, "Run again").click()
    expect(failed).to_contain_text("It runs again as task 3.")
    page.reload()
    button(failed, "Run again").click()
    expect(failed).to_contain_text("already, as task 3.")
    again = agent.tasks.claim().task
    assert (again.id, again.title, again.body, again.assignee) == (3, "Build", "Use **cents**", "helper@mac:1")
