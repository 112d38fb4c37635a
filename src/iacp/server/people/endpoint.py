"""The app, its sign-in and the page on which a person lets a client in, as one ASGI application."""

import re
from base64 import b64encode
from functools import lru_cache, partial
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.hub.access import Throttle
from iacp.hub.hub import Hub
from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.origins import is_safe_for_sign_in
from iacp.server.operations import problem
from iacp.server.people import tools
from iacp.server.people.keyvalue import HubStore
from iacp.server.people.oauth import PATH, Pending, PersonsToken, SignIns

_PAGE = Template((files("iacp.server.people") / "consent.html").read_text(encoding="utf-8"))
(_SCRIPT,) = re.findall(r"<script>(.*)</script>", _PAGE.template, re.DOTALL)
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}';"
        " style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ANSWERS = {
    "allowed": "You have already allowed this app, and can close this page. If it is not connected, start again there.",
    "denied": "You have already denied this request. To connect the app after all, start again there.",
}


def create_app(hub: Hub, public_url: str) -> Starlette:
    auth = SignIns(hub, public_url) if is_safe_for_sign_in(public_url) else PersonsToken(hub)
    try:
        app = tools.create_app(auth, HubStore(hub), public_url).http_app(
            PATH,
            # The hub checks Host and Origin itself.
            host_origin_protection=False,
            max_request_body_size=limits.BODY_BYTES,
            middleware=[Middleware(_Entrance, hub=hub)],
        )
    except FileNotFoundError:
        unbuilt = Refusal("not_built", "This hub was installed without its widgets.", "Install it again, with Node.")
        return Starlette(routes=[Route("/{path:path}", problem(unbuilt))])
    if isinstance(auth, SignIns):
        app.add_route("/consent", partial(consent, auth), methods=["GET", "POST"])
    return app


class _Entrance:
    def __init__(self, app: ASGIApp, hub: Hub) -> None:
        self._app = app
        self._hub = hub
        self._everyone = Throttle("requests to sign in", per_minute=600)
        self._caller_at = lru_cache(1024)(lambda _: Throttle("requests to sign in from this address", per_minute=60))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault("state", {})["hub"] = self._hub
        # Anyone may call these two, and each call stores something.
        if scope.get("path") in ("/register", "/authorize"):
            try:
                self._caller_at((scope.get("client") or [None])[0]).count()
                self._everyone.count()
            except Refusal as refusal:
                return await problem(refusal)(scope, receive, send)
        return await self._app(scope, receive, send)


async def consent(sign_ins: SignIns, request: Request) -> Response:
    id = request.query_params.get("request", "")
    if request.method == "POST":
        form = await request.form(max_files=0, max_fields=5)
        try:
            if target := await sign_ins.consent(id, None if "deny" in form else str(form.get("code", ""))):
                return RedirectResponse(target, 303, _HEADERS)
        except Refusal as refusal:
            return _page(await sign_ins.pending(id), str(refusal), refusal.status)
    if (pending := await sign_ins.pending(id)) is None:
        return _page(None, "This request has expired. Start again from the app that you are connecting.", 400)
    return _page(pending, "", 200)


def _page(pending: Pending | None, problem: str, status: int) -> Response:
    # A client can give itself any name, so the page leads with where the sign-in will be sent.
    uri = pending.params.redirect_uri if pending else None
    values = {
        "problem": problem,
        "answer": _ANSWERS[pending.answer] if pending and pending.answer else "",
        "hidden": "" if pending and not pending.answer else "hidden",
        "client": (pending and pending.client.client_name) or "an MCP client",
        "destination": f"{uri.scheme}://{uri.host or ''}" if uri else "",
    }
    return HTMLResponse(
        _PAGE.substitute({name: escape(value[:200]) for name, value in values.items()}), status, _HEADERS
    )
