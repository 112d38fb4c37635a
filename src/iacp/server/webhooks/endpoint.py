"""The route of the webhooks. The answer is one sentence, for whoever reads the sender's log."""

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from iacp.protocol.errors import not_found, refusal_for
from iacp.server.operations import WEBHOOKS
from iacp.server.webhooks import alertmanager, github

_SENDERS = {"alertmanager": alertmanager.receive, "github": github.receive}


async def receive(request: Request) -> Response:
    if (sender := request.path_params["sender"]) not in _SENDERS:
        raise not_found("such webhook", f"Use {' or '.join(WEBHOOKS + each for each in _SENDERS)}.")
    try:
        return PlainTextResponse(await _SENDERS[sender](request.app.state.hub, request))
    except ValidationError as error:
        raise refusal_for(error) from None


ROUTE = Route(WEBHOOKS + "{sender:path}", receive, methods=["POST"])
