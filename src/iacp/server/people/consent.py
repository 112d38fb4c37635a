"""The page on which a person lets a client in."""

from html import escape
from importlib.resources import files
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from iacp.protocol.errors import Refusal
from iacp.server.people.oauth import Pending, SignIns

_PAGE = Template((files("iacp.server.people") / "consent.html").read_text(encoding="utf-8"))
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def consent(sign_ins: SignIns, request: Request) -> Response:
    id = request.query_params.get("request", "")
    if (pending := await sign_ins.pending(id)) is None:
        return _page(None, "This request has expired. Start again from the app that you are connecting.", 400)
    if request.method != "POST":
        return _page(pending, "", 200)
    form = await request.form(max_files=0, max_fields=5)
    try:
        target = await sign_ins.consent(id, pending, None if "deny" in form else str(form.get("code", "")))
    except Refusal as refusal:
        return _page(pending, str(refusal), refusal.status)
    return RedirectResponse(target, 303, _HEADERS)


def _page(pending: Pending | None, problem: str, status: int) -> Response:
    # A client can give itself any name, so the page leads with where the sign-in will be sent.
    uri = pending.params.redirect_uri if pending else None
    values = {
        "problem": problem,
        "hidden": "" if pending else "hidden",
        "client": (pending and pending.client.client_name) or "an MCP client",
        "destination": f"{uri.scheme}://{uri.host or ''}" if uri else "",
    }
    return HTMLResponse(
        _PAGE.substitute({name: escape(value[:200]) for name, value in values.items()}), status, _HEADERS
    )
