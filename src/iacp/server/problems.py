"""Refusals as `application/problem+json`."""

from http import HTTPStatus

from starlette.responses import JSONResponse, Response

from iacp.protocol.errors import Refusal


def problem(refusal: Refusal) -> Response:
    body = {
        "title": HTTPStatus(refusal.status).phrase,
        "status": refusal.status,
        "code": refusal.code,
        "detail": refusal.detail,
        "next_step": refusal.next_step,
        **refusal.facts,
    }
    headers = {"WWW-Authenticate": "Bearer"} if refusal.code == "unauthorized" else None
    if "retry_after" in refusal.facts:
        headers = {"Retry-After": str(refusal.facts["retry_after"])}
    return JSONResponse(body, refusal.status, headers, media_type="application/problem+json")
