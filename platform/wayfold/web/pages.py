"""The pages. Each is the same shell; the browser code fills it from the API."""

import json
from functools import cache

from flask import Blueprint, g, render_template

from wayfold.runs import methods
from wayfold.web.access import needs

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
ADMIN_SECTIONS = {"/tokens": "Tokens"}


def page(name: str | None = None) -> str:
    sections = SECTIONS | ADMIN_SECTIONS if "admin" in g.caller.roles else SECTIONS
    return render_template("page.html", sections=sections, run=name, methods=_methods())


@needs("admin")
def admin_page() -> str:
    return page()


@cache
def _methods() -> str:
    return json.dumps(methods.described())


for path in (*SECTIONS, "/runs/<name>"):
    blueprint.add_url_rule(path, view_func=page)
for path in ADMIN_SECTIONS:
    blueprint.add_url_rule(path, view_func=admin_page)
