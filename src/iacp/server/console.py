"""The console's files, and signing a browser in and out.

The page keeps its token itself and sends it as a header. With no cookie, no other site can borrow the browser.
"""

from pathlib import Path

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from iacp.protocol.commands import Command
from iacp.protocol.errors import Refusal, not_found, refusal_for
from iacp.protocol.fields import Line
from iacp.server import operations, routes

BUILT = Path(__file__).with_name("built") / "console"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Code(Command):
    code: Line


async def page(request: Request) -> Response:
    if not (index := BUILT / "index.html").exists():
        raise Refusal("not_built", "This hub was installed without its console.", "Install it again, with Node.")
    return FileResponse(index, headers={**_HEADERS, "Cache-Control": "no-cache"})


async def asset(request: Request) -> Response:
    file = next((each for each in BUILT.glob("assets/*") if each.name == request.path_params["name"]), None)
    if file is None:
        raise not_found("such file", "Reload the page.")
    # Its name changes with its content.
    return FileResponse(file, headers={**_HEADERS, "Cache-Control": "max-age=31536000, immutable"})


async def sign_in(request: Request) -> Response:
    try:
        given = _Code.model_validate_json(await operations.body_from(request.receive))
    except ValidationError as error:
        raise refusal_for(error) from None
    made = await request.app.state.hub.access.sign_in(given.code, "console")
    return Response(made.model_dump_json(), media_type="application/json", headers={"Cache-Control": "no-store"})


async def sign_out(request: Request) -> Response:
    token = (await routes.authenticate(request)).token
    if token.client is None:
        raise Refusal("forbidden", "That token is not a sign-in.", "An admin can revoke it with `iacp token revoke`.")
    await request.app.state.hub.access.sign_out(token)
    return JSONResponse({})


ROUTES = [
    Route("/", page),
    Route("/assets/{name}", asset),
    Route("/sign-in", sign_in, methods=["POST"]),
    Route("/sign-out", sign_out, methods=["POST"]),
]
