"""For tests that install and build: where packages come from, and an app with a widget of its own."""

import shutil

from tests.support.machine import OUTER_ENVIRONMENT, PROJECT

# What it takes to reach the package registries, and nothing else of the developer's.
REGISTRY = {
    name: value
    for name, value in OUTER_ENVIRONMENT.items()
    if name.startswith(("UV_", "SSL_CERT_"))
    or name.lower().endswith(("_proxy", "npm_config_registry", "node_extra_ca_certs"))
} | {
    "UV_CACHE_DIR": str(PROJECT / ".uv_cache"),
    "npm_config_cache": str(PROJECT / ".npm_cache"),
    "npm_config_update_notifier": "false",
}

APP = """
from iacp.handoff import App, Event, View

class SeatPicked(Event):
    seat: int
    note: str = ""

class SeatMap(View):
    events = (SeatPicked,)
    free: list[tuple[int, str]] = []

app = App("seats")
app.widget("seats", SeatMap, html="widgets/dist/seats.html")
"""

WIDGET = """
import { Button, Card, mount, useWidget } from "@iacp/handoff";
import type { SeatMapWidget } from "./generated";

mount(function Seats() {
  const { view, act } = useWidget<SeatMapWidget>();
  const buttons = view.free.map(([seat, side]) => (
    <Button key={seat} settles onClick={() => act("seat_picked", { seat })}>Take seat {side.toUpperCase()}</Button>
  ));
  return <Card title="Seats" actions={buttons} />;
});
"""


def write_app(folder):
    (folder / "widgets").mkdir(parents=True)
    (folder / "app.py").write_text(APP)
    (folder / "widgets/seats.tsx").write_text(WIDGET)
    return folder


def lend_packages(folder):
    """Gives a copy of web/, or of the kit, the npm packages that scripts/build-web installed from the same lock."""
    installed, lent = PROJECT / "web/node_modules", folder / "node_modules"
    # The kit itself must be the copy's own.
    (lent / "@iacp").mkdir(parents=True)
    (lent / "@iacp/handoff").symlink_to("../../handoff")
    shutil.copy(installed / ".installed", lent)
    for package in [installed / ".bin", *installed.glob("[!.]*")]:
        if package.name != "@iacp":
            (lent / package.name).symlink_to(package)
