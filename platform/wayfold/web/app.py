"""The Flask application."""

import json
from collections.abc import Collection
from importlib.metadata import version
from typing import NoReturn

from flask import render_template, request
from flask.typing import ResponseReturnValue
from flask_openapi.models.info import Info
from flask_openapi.openapi import OpenAPI
from pydantic import ValidationError
from sqlalchemy.exc import DataError
from werkzeug.exceptions import BadRequest, HTTPException, MethodNotAllowed

from wayfold.client import Client
from wayfold.discovery import modules
from wayfold.errors import NotFoundError, WayfoldError
from wayfold.store.database import OUTAGES, unreachable
from wayfold.validation import explain
from wayfold.web import access, pages
from wayfold.web.api.routing import Problem

LARGEST_REQUEST = 2**26


def create_app(client: Client, token: str, hosts: Collection[str] = ()) -> OpenAPI:
    """`token` is the home's own. `hosts` are the names that it answers to beside loopback's; `*` is any."""
    app = OpenAPI(
        "wayfold.web",
        info=Info(title="Wayfold", version=version("wayfold")),
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        openapi_extensions={"security": [{"token": []}]},
        responses={400: Problem, 401: Problem, 403: Problem, 404: Problem},
        validation_error_status=400,
        validation_error_model=Problem,
        validation_error_callback=_refuse,
        doc_ui=False,
    )
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST)
    app.extensions["wayfold"] = client
    access.guard(app, client, token, hosts)
    for module in modules("wayfold.web.api"):
        if hasattr(module, "api"):
            app.register_api(module.api)
    app.add_url_rule(
        "/api/openapi.json",
        "openapi",
        lambda: (json.dumps(app.api_doc), {"Content-Type": "application/json"}),
    )
    app.register_blueprint(pages.blueprint)
    for kind in (WayfoldError, HTTPException, DataError, UnicodeEncodeError, RecursionError, *OUTAGES):
        app.register_error_handler(kind, _explain)
    return app


def _refuse(error: ValidationError) -> NoReturn:
    if any(problem["type"] == "model_type" and not problem["loc"] for problem in error.errors()):
        raise BadRequest("The body must be a JSON object, sent with `Content-Type: application/json`.")
    raise BadRequest(explain(error, []))


def _explain(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, str(error.description)
    elif isinstance(error, DataError):  # Such as a NUL in a name.
        status, message = 400, f"That value cannot be used: {error.orig}."
    elif isinstance(error, UnicodeEncodeError):  # JSON can spell half of a surrogate pair.
        status, message = 400, "The request holds text that is not valid Unicode. Send it as UTF-8."
    elif isinstance(error, RecursionError):
        status, message = (
            400,
            "The request is nested too deeply. Send it in the form that the API page gives.",
        )
    elif isinstance(error, WayfoldError):
        status, message = 404 if isinstance(error, NotFoundError) else 400, str(error)
    else:
        status, message = 503, str(unreachable(error))
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, MethodNotAllowed):
        headers["Allow"] = ", ".join(error.valid_methods or ())
    if request.path.startswith("/api/"):
        return Problem(error=message).model_dump(), status, headers
    page = "sign_in.html" if status == 401 else "problem.html"
    return render_template(page, message=message), status, headers
