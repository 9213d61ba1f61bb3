"""Routes that verify a run and report on it."""

from io import BytesIO

from flask import Response, send_file

from wayfold.runs.verification import Verification
from wayfold.web.api.routing import Named, Routes, client

api = Routes("Verification")


@api.on("POST", "/runs/<name>/verification", 202)
def verify(path: Named) -> Verification:
    """Queue the recomputation of a finished run, and of those that it builds on."""
    return client().verify(path.name, wait=False)


@api.on("GET", "/runs/<name>/verification")
def verification(path: Named) -> Verification:
    """Whether a run came out the same when it was last recomputed."""
    return client().verification(path.name)


@api.on("GET", "/runs/<name>/report", media="text/html")
def report(path: Named) -> Response:
    """A finished run's map, scores and provenance, as one HTML file that needs nothing else."""
    page = BytesIO(client().report(path.name).encode())
    return send_file(page, "text/html", as_attachment=True, download_name=f"{path.name.upper()}.html")
