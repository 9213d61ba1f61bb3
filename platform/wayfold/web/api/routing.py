"""How an API route is declared."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast, get_type_hints

from flask import Response, current_app, g
from flask_openapi.blueprint import APIBlueprint
from flask_openapi.models.tag import Tag
from pydantic import BaseModel, ConfigDict

from wayfold.client import Client
from wayfold.records import Record
from wayfold.web.access import Need, needs, usual_role


class Problem(Record):
    """The cause of a refusal, and its fix."""

    error: str


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Named(BaseModel):
    name: str


class Routes(APIBlueprint):
    def __init__(self, title: str) -> None:
        super().__init__(title.lower(), __name__, url_prefix="/api", abp_tags=[Tag(name=title)])

    def on[V: Callable[..., BaseModel | Response]](
        self,
        method: str,
        rule: str,
        status: int = 200,
        media: str = "application/octet-stream",
        *,
        role: Need | None = None,
    ) -> Callable[[V], V]:
        """Declare a view. Its `path`, `query` and `body` arguments, its return type and its docstring
        become the OpenAPI description. A view that returns a plain `Response` sends `media`.

        A GET needs the role viewer and any other method analyst, unless `role` names another.
        """

        def declare(view: V) -> V:
            @wraps(view)
            def answer(**arguments: Any) -> Response:
                result = view(**arguments)
                if isinstance(result, Response):
                    return result
                return Response(result.model_dump_json(), status, mimetype="application/json")

            returned = get_type_hints(view)["return"]
            described = {"content": {media: {}}} if returned is Response else returned
            needed = role or usual_role(method)
            extras: dict[str, Any] = {"x-role": needed} | ({"security": []} if needed == "anyone" else {})
            route = getattr(self, method.lower())(
                rule, responses={status: described}, openapi_extensions=extras
            )
            route(needs(needed)(answer))
            return view

        return declare


def client() -> Client:
    """The client, acting in the name of the request's token."""
    shared = cast("Client", current_app.extensions["wayfold"])
    return shared.acting_as(g.caller.name) if "caller" in g else shared
