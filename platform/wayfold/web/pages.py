"""The pages. Each is the same shell; the browser code fills it from the API."""

import json
from functools import cache

from flask import Blueprint, render_template

from wayfold.runs import methods

blueprint = Blueprint("pages", __name__)
SECTIONS = {
    "/": "Dashboard",
    "/runs": "Ranking",
    "/compare": "Comparison",
    "/monitors": "Monitors",
    "/workers": "Workers",
    "/audit": "Audit log",
    "/sql": "SQL",
    "/reference": "API",
}


def page(name: str | None = None) -> str:
    return render_template("page.html", sections=SECTIONS, run=name, methods=_methods())


@cache
def _methods() -> str:
    return json.dumps(methods.described())


for path in (*SECTIONS, "/runs/<name>"):
    blueprint.add_url_rule(path, view_func=page)
