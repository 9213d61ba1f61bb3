import re

import pytest
from playwright.sync_api import expect

from wayfold import WayfoldError
from wayfold.client import Client
from wayfold.store.tokens import ROLES
from wayfold.web.access import role_needed
from wayfold.web.app import create_app

APP = create_app(Client(serving=True), "unused")
NEEDS = {
    (method, re.sub("<[^>]+>", "1", rule.rule)): role_needed(APP, rule.endpoint, method)
    for rule in APP.url_map.iter_rules()
    for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
}
RULES = [route for route, role in NEEDS.items() if role != "anyone"]


def bearer(made):
    return {"Authorization": f"Bearer {made.token}"}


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


def test_only_health_checks_are_open_and_only_queries_let_a_viewer_post():
    assert [path for (_, path), role in NEEDS.items() if role == "anyone" and "health" not in path] == []
    assert {path for (method, path), role in NEEDS.items() if method != "GET" and role == "viewer"} == {
        "/api/sql",
        "/api/sql/csv",
        "/sign-out",
    }
    assert {NEEDS[route] for route in RULES if re.match("(/api)?/(tokens|purge)", route[1])} == {"admin"}


@pytest.mark.parametrize("role", ROLES)
def test_every_route_refuses_a_role_that_is_too_low_and_no_other(stranger, db, name, role):
    headers = bearer(db.create_token(name, role))
    statuses = {
        (method, path): stranger.fetch(path, method=method, headers=headers, max_redirects=0).status
        for method, path in RULES
    }
    refused = {route for route, status in statuses.items() if status in (401, 403)}
    assert refused == {route for route in RULES if ROLES.index(NEEDS[route]) > ROLES.index(role)}
    assert max(statuses.values()) < 500


def test_a_route_that_says_nothing_of_roles_is_guarded(db, name):
    app = create_app(db, "unused")
    app.add_url_rule("/new", "new", lambda: "done", methods=["GET", "POST"])
    web, viewer = app.test_client(), bearer(db.create_token(name))
    assert web.get("/new").status_code == 401
    assert web.get("/new", headers=viewer).status_code == 200
    assert web.post("/new", headers=viewer).status_code == 403


def test_the_tokens_name_is_the_actor(stranger, api, db, name, trial):
    made = api.post("/api/tokens", data={"name": name, "role": "analyst"}).json()
    headers = {"Authorization": f"Bearer {made['token']}"}
    cut = stranger.post(f"/api/runs/{trial.name}/cuts", data={"clusters": 2}, headers=headers).json()
    db.show(cut["name"]).wait()
    api.post("/api/delete", data={"names": [cut["name"]]})
    assert cut["actor"] == name
    assert [entry.actor for entry in db.audit(cut["name"])] == [f"{db.actor} (web)", "worker", name]


def test_revoking_ends_the_token_and_its_cookie_and_frees_the_name(stranger, wayfold, db, name):
    secret = wayfold("token", "create", name, "--role", "analyst").strip()
    assert stranger.get(f"/api/me?token={secret}").json() == {"name": name, "role": "analyst"}
    with pytest.raises(WayfoldError, match="already a token"):
        db.create_token(name)
    assert wayfold.json("token", "revoke", name)["state"] == "revoked"
    db.create_token(name)
    for headers in ({}, {"Authorization": f"Bearer {secret}"}):
        answer = stranger.get("/api/me", headers=headers)
        assert (answer.status, "is revoked" in answer.json()["error"]) == (401, True)
    assert [one["state"] for one in wayfold.json("token") if one["name"] == name] == ["revoked", "active"]
    assert [entry.action for entry in db.audit(name)] == ["grant", "revoke", "grant"]


def test_a_token_expires(stranger, db, name):
    answer = stranger.get("/api/me", headers=bearer(db.create_token(name, days=1e-9)))
    assert (answer.status, "is expired" in answer.json()["error"]) == (401, True)


def test_nothing_that_is_stored_signs_anyone_in(stranger, db, name):
    made = db.create_token(name, "admin")
    stranger.get(f"/?token={made.token}")
    (cookie,) = stranger.storage_state()["cookies"]
    with db.engine.connect() as connection:
        stored = connection.exec_driver_sql(
            "SELECT t::text FROM tokens t UNION SELECT a::text FROM audit_log a"
        )
        everything = "".join(stored.scalars())
    assert made.token[3:] not in everything and cookie["value"] not in everything
    assert stranger.get("/api/me", headers={"Authorization": f"Bearer {cookie['value']}"}).status == 401


@pytest.mark.parametrize("bad", ["", "worker", "root (web)", "a\nb", "-x", "x" * 65])
def test_a_name_that_could_pass_for_another_actor_is_refused(db, bad):
    with pytest.raises(WayfoldError, match="name cannot be"):
        db.create_token(bad)


@pytest.mark.parametrize(
    ("hosts", "status"), [((), 400), (["Maps.example"], 200), (["other.example"], 400), (["*"], 200)]
)
def test_other_host_names_are_answered_once_they_are_given(db, hosts, status):
    answer = (
        create_app(db, "own", hosts)
        .test_client()
        .get("/api/me?token=own", base_url="https://maps.example:8443")
    )
    assert answer.status_code == status
    assert ("Secure" in answer.headers.get("Set-Cookie", "")) == (status == 200)


def test_a_colleague_signs_in_at_the_link_that_they_were_sent(page, db, name):
    page.context.clear_cookies()
    page.goto("/audit?subject=" + name)
    page.get_by_label("Token").fill(db.create_token(name).token)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("cell", name="grant")).to_have_count(1)
    assert page.url.endswith("/audit?subject=" + name)
