import re

import pytest

from wayfold.client import Client
from wayfold.web.app import create_app

RULES = [
    (method, re.sub("<[^>]+>", "1", rule.rule))
    for rule in create_app(Client(serving=True), "unused").url_map.iter_rules()
    for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
]


@pytest.fixture
def stranger(playwright, site):
    context = playwright.request.new_context(base_url=site)
    yield context
    context.dispose()


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_every_route_needs_the_token(stranger, headers):
    assert len(RULES) > 25
    assert {
        stranger.fetch(f"{path}?token=é", method=method, headers=headers).status for method, path in RULES
    } == {401}


def test_the_printed_address_signs_in_with_a_cookie_that_is_not_the_token(stranger, address, token):
    answer = stranger.get(address.geturl())
    assert answer.ok
    assert "HttpOnly" in answer.headers["set-cookie"] and "SameSite=Lax" in answer.headers["set-cookie"]
    assert token not in answer.headers["set-cookie"] + answer.text()
    assert stranger.get("/api/runs").ok


def test_with_only_the_cookie_every_write_needs_the_pages_csrf_token(stranger, address):
    csrf = re.search(r'csrf-token" content="(\w+)"', stranger.get(address.geturl()).text())[1]
    assert {stranger.fetch(path, method=method).status for method, path in RULES if method != "GET"} == {403}
    assert stranger.post("/api/sql", data={"query": "SELECT 1"}, headers={"X-CSRF-Token": csrf}).ok


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("rebound.example", 400), ("localhost.example:1", 400)]
)
def test_only_loopback_names_are_answered(api, host, status):
    assert api.get("/api/runs", headers={"Host": host}).status == status


def test_the_address_is_on_loopback_and_pages_cannot_be_framed(api, address):
    assert address.hostname == "127.0.0.1"
    assert "frame-ancestors 'none'" in api.get("/").headers["content-security-policy"]
