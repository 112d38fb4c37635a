import json
import re
import sys

import pytest

from iacp.handoff.stock import Input
from tests.support.building import APP, WIDGET, lend_packages, write_app
from tests.support.in_process import iacp_app
from tests.support.machine import PROJECT

KIT = PROJECT / "web/handoff"
WRONG_FIELDS = """
export function useEvents() {
  const { act } = useWidget<SeatMapWidget>();
  const picked = { seat: 1, note: "aisle" };
  act("seat_picked", picked);
  act("seat_picked", { seat: 1, row: 2 });
  act("seat_picked", { ...picked, ...{ row: 2 } });
  [{ seat: 1, row: 2 }].forEach((each) => act("seat_picked", each));
  useWidget<{ view: { outcome: null }; events: { left: {} } }>().act("left", { row: 2 });
  useWidget().act("anything", { goes: [1] });
}
"""


def test_the_generated_types_are_current(machine):
    machine.run("node", "generate.js", machine.home, cwd=PROJECT / "web", env={"PYTHON": sys.executable})
    fresh = list(machine.home.rglob("generated.ts"))
    assert fresh
    for file in fresh:
        committed = PROJECT / "web" / file.relative_to(machine.home)
        assert committed.read_text() == file.read_text(), "run `npm run generate` in web/"


@pytest.mark.parametrize("case", json.loads((KIT / "tests/inputs.json").read_bytes()))
def test_the_server_judges_an_input_as_the_review_widget_does(case):
    assert Input(name="n", label="N", **case["input"]).problem_with(case["value"]) == case["problem"]


@pytest.mark.slow
def test_an_apps_widget_is_built_unless_it_disagrees_with_the_models_or_is_too_big(machine, capfd):
    folder = write_app(machine.root / "seats")
    built = folder / "widgets/dist/seats.html"
    # The test of the wheel has npm install them.
    lend_packages(folder / "widgets/.kit")
    first = iacp_app(machine, "build", cwd=folder)
    assert first.returncode == 0, first.stderr
    html = built.read_text()
    assert "Take seat" in html
    assert "./seats.tsx" not in html
    machine.run("git", "init", "-q", cwd=folder)
    added = machine.run("git", "ls-files", "--others", "--exclude-standard", cwd=folder / "widgets").stdout.split()
    assert added == [".gitignore", "generated.ts", "seats.tsx", "tsconfig.json"]

    (folder / "app.py").write_text(APP.replace("seat: int", "seat: str | None"))
    capfd.readouterr()
    mistyped, compiler = iacp_app(machine, "build", cwd=folder), capfd.readouterr()
    assert "seats.tsx" in compiler.out
    assert "Installing" not in mistyped.stdout
    assert (mistyped.returncode, compiler.err + mistyped.stderr) == (1, "iacp: The widgets have type errors.\n")

    (folder / "app.py").write_text(APP)
    (folder / "widgets/seats.tsx").write_text(WIDGET + WRONG_FIELDS)
    assert iacp_app(machine, "build", cwd=folder).returncode == 1
    lines = re.findall(r"seats.tsx\((\d+),", capfd.readouterr().out)
    assert [(WIDGET + WRONG_FIELDS).splitlines()[int(each) - 1] for each in lines] == re.findall(
        ".*row.*", WRONG_FIELDS
    )

    (folder / "widgets/seats.tsx").write_text(
        WIDGET.replace("mount(function", "export const start = () => mount(function")
    )
    assert iacp_app(machine, "build", cwd=folder).returncode == 1
    assert "seats.tsx never calls mount()" in capfd.readouterr().err

    (folder / "widgets/seats.tsx").write_text(WIDGET.replace("Take seat", "long " * 20_000))
    assert iacp_app(machine, "build", cwd=folder).returncode == 1
    assert "the limit is 500 KB" in capfd.readouterr().err
    assert built.read_text() == html


@pytest.mark.parametrize(
    ("arguments", "env", "complaint"),
    [
        (["shop:app"], {}, "There is no module shop here. Run this in the app's folder, or name the app."),
        (["app:SeatMap"], {}, "app:SeatMap is not an iacp.handoff.App."),
        ([], {"PATH": "/nowhere"}, "Building widgets needs npm and Node 20.19, 22.12 or later."),
    ],
)
def test_what_is_missing_is_said_in_one_line(machine, arguments, env, complaint):
    refused = iacp_app(machine, "build", *arguments, cwd=write_app(machine.root / "seats"), env=env)
    assert (refused.returncode, refused.stderr) == (1, f"iacp: {complaint}\n")
