import re

import pytest
from playwright.sync_api import expect

from tests.console.pages import panel, rows, show

pytestmark = pytest.mark.slow

# The colours that are drawn down one column of the chart within a lane, by the name of their CSS variable.
COLOURS = """([x, top, height]) => {
    const canvas = document.querySelector(".chart canvas"), box = canvas.getBoundingClientRect();
    const { data } = canvas.getContext("2d").getImageData(x - box.left, top - box.top, 1, height);
    const drawn = Array.from({ length: height }, (_, y) => `rgb(${data.slice(4 * y, 4 * y + 3).join(", ")})`);
    return ["working", "blocked", "idle", "holding", "waiting"].filter(
        (name) => drawn.includes(getComputedStyle(canvas).getPropertyValue(`--${name}`)));
}"""


def test_the_planted_bottleneck_ranks_first_with_its_waiting_time(morning, open_console):
    page = open_console(morning, morning.admin)
    show(page, "Bottlenecks")
    ranking = panel(page, "Time lost to waiting").locator("tbody tr")
    # Time lost, waits, waiting now, granted, denied, expired, pre-empted.
    expect(ranking.first.locator("th, td")).to_have_text(["db:orders", "19 min 30 s", "2", "0", "3", "1", "1", "0"])
    expect(ranking.locator("th")).to_have_text(
        ["db:orders", "deploy:staging", "acme/docs/guide.md", re.compile("."), re.compile(".")]
    )
    expect(ranking.filter(has_text="deploy:production").locator("td").last).to_have_text("1")
    expect(rows(page, "Who waits for whom")).to_have_text(
        [re.compile("deployer@ci:1 waits for deploy:staging ?tester@ci:1 holds it: browser tests on 4.2")]
    )
    expect(rows(page, "Open tasks")).to_contain_text(["waits for #1 Run the browser tests", "claimed by tester@ci:1"])
    expect(rows(page, "Unanswered requests")).to_contain_text(["you to codex@mac:41b7e0", "analyst@ci:1 to you"])

    page.get_by_role("link", name="10 min", exact=True).click()
    expect(ranking.first).to_contain_text("deploy:staging")


def test_a_lane_is_coloured_by_state_with_its_holds_and_waits(morning, open_console):
    page = open_console(morning, morning.admin)
    show(page, "Timeline")
    lanes = rows(page, "Timeline")
    expect(lanes).to_contain_text(["analyst", "claude", "codex", "deployer", "gemini", "tester"])
    chart = page.locator(".chart canvas").bounding_box()

    def place(agent, minutes_ago):
        lane = lanes.filter(has_text=agent).bounding_box()
        return [chart["x"] + chart["width"] * (1 - minutes_ago / 60), lane["y"], lane["height"]]

    def colours(agent, minutes_ago):
        return page.evaluate(COLOURS, place(agent, minutes_ago))

    assert colours("claude", 59) == []
    assert colours("claude", 46) == ["working", "holding"]
    assert colours("codex", 46) == ["working", "waiting"]
    assert colours("gemini", 5) == ["idle"]
    assert colours("analyst", 5) == ["blocked"]

    x, top, _ = place("codex", 46)
    page.mouse.move(x, top + 10)
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile("waited for db:orders ?12 min"))

    page.get_by_role("link", name="Week").click()
    lanes.filter(has_text="tester").get_by_role("button").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("waited for db:orders ?7 min 30 s"))


def test_the_timeline_pages_through_many_agents(workspace, open_console):
    for number in range(51):
        assert workspace.post("agents.join", agent=f"agent-{number:02}").is_success
    page = open_console(workspace, workspace.admin)
    show(page, "Timeline")
    expect(rows(page, "Timeline")).to_have_count(50)
    page.get_by_role("button", name="Next").click()
    expect(rows(page, "Timeline")).to_have_text([re.compile("agent-50")])
