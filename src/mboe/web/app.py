"""Putting the pages together."""

import mimetypes
import threading
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.lessons.export import assets
from mboe.lessons.phrases import check_locale
from mboe.web.guards import MAX_UPLOAD_MEGABYTES, guard
from mboe.web.pages import (
    adding,
    deciding,
    deleting,
    exporting,
    grid,
    home,
    importing,
    managing,
    reviewing,
    tagging,
    words,
)
from mboe.web.rendering import LOCALE_COOKIE, error_page, go_to, render
from mboe.web.workspace import TheWorkspace, Workspace

_YEAR_SECONDS = 365 * 24 * 3600
_MAX_FIELDS = 200_000
_SECONDS_TO_QUIT = 1  # for the last page to fetch its styles


def create_app(workspace: Workspace) -> FastAPI:
    # FastAPI would report requests, and the sentences in their errors, to any OpenTelemetry collector set up.
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        # The guard limits a whole request, and each page its own fields, with a message that names the limit.
        form_limits={"max_part_size": MAX_UPLOAD_MEGABYTES * 1_000_000, "max_fields": _MAX_FIELDS},
    )
    app.state.workspace = workspace
    app.middleware("http")(guard)
    for page in (
        home,
        reviewing,
        grid,
        deciding,
        deleting,
        adding,
        importing,
        words,
        exporting,
        managing,
        tagging,
    ):
        app.include_router(page.router)
    # Windows takes these from its registry, where they are sometimes text/plain, which browsers refuse.
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.mount("/assets", StaticFiles(directory=assets.FOLDER))
    app.get("/locale/{locale}")(_choose_locale)
    app.post("/quit")(_quit)
    app.exception_handler(MboeError)(error_page)
    for kind in (HTTPException, RequestValidationError):
        app.exception_handler(kind)(_bad_request)
    return app


def _choose_locale(locale: str, request: Request) -> Response:
    check_locale(locale)
    came_from = urlsplit(request.headers.get("referer", ""))
    response = go_to(came_from.geturl() if came_from.netloc == request.url.netloc else "/")
    response.set_cookie(LOCALE_COOKIE, locale, max_age=_YEAR_SECONDS, httponly=True)
    return response


def _quit(request: Request, workspace: TheWorkspace) -> Response:
    threading.Timer(_SECONDS_TO_QUIT, workspace.quit).start()
    return render(request, "closed")


def _bad_request(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 400
    if status in (404, 405):
        return error_page(request, MboeError(Message("app.not_found", "There is no such page.")), status)
    problem = Message("app.bad_request", "The form was incomplete, or a value in it is not valid.")
    return error_page(request, MboeError(problem), status)
