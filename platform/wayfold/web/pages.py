"""The pages. Each is the same shell; the browser code fills it from the API."""

from flask import Blueprint, render_template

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
    return render_template("page.html", sections=SECTIONS, run=name)


for path in (*SECTIONS, "/runs/<name>"):
    blueprint.add_url_rule(path, view_func=page)
