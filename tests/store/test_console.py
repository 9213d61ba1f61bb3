from dataclasses import replace
from datetime import UTC, datetime

import psycopg
import pytest

from tests.conftest import eventually
from wayfold import WayfoldError
from wayfold.client import Client
from wayfold.store import console
from wayfold.web.app import create_app

FORBIDDEN = [
    "SELECT * FROM wayfold.runs",
    "DELETE FROM analytics.audit_log RETURNING id",
    "CREATE TEMPORARY TABLE t AS SELECT 1",
    "CREATE TABLE public.t ()",
    "SELECT pg_advisory_lock(1)",
    "SELECT lo_create(0)",
    "SELECT pg_read_file('PG_VERSION')",
    "SELECT set_config('role', 'wayfold_app', false)",
    "SELECT set_config('session_authorization', 'wayfold_owner', false)",
    "SELECT * FROM wayfold.tokens",
    "SELECT query_to_xml('SELECT * FROM wayfold.tokens', true, true, '')",
    "SELECT rolpassword FROM pg_authid",
    "SELECT pg_ls_dir('.')",
    "SELECT lo_import('PG_VERSION')",
    "COPY (SELECT 1) TO PROGRAM 'true'",
    "SELECT pg_terminate_backend(pg_backend_pid())",
]


@pytest.mark.parametrize("statement", [*FORBIDDEN, "SET TRANSACTION READ WRITE", "DO $$ BEGIN END $$", ""])
def test_the_console_only_reads_analytics(db, statement):
    with pytest.raises(WayfoldError, match="Only queries that read"):
        db.sql(statement)


@pytest.mark.parametrize("statement", FORBIDDEN)
def test_the_login_itself_has_no_other_rights(db, statement):
    db.upgrade()
    with psycopg.connect(db.status().sql_url, autocommit=True) as connection:
        connection.execute("SET default_transaction_read_only = off")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute(statement)


def test_a_second_statement_is_refused(db):
    with pytest.raises(WayfoldError, match="multiple commands"):
        db.sql("COMMIT; SELECT 1")


def test_a_query_cannot_lift_its_time_limit(db):
    with pytest.raises(WayfoldError, match=r"limit of 0\.2 s"):
        db.sql("SELECT set_config('statement_timeout', '0', false), pg_sleep(30)", timeout=0.2)


def test_a_limit_that_passes_between_two_statements_still_holds(db):
    for seconds in (1e-5, 1e-4, 5e-4, 1e-3):
        with pytest.raises(WayfoldError, match="was stopped at its limit"):
            db.sql("SELECT pg_sleep(30)", timeout=seconds)


def test_the_console_hangs_up_on_a_query_that_ignores_being_cancelled(db, monkeypatch):
    monkeypatch.setattr(psycopg.Connection, "cancel_safe", lambda *_, **__: None)
    with pytest.raises(WayfoldError, match="was stopped at its limit"):
        db.sql("SELECT pg_sleep(29.5)", timeout=0.1)
    eventually(
        lambda: db.sql("SELECT 1 FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(29.5)'").is_empty(), 20
    )


def test_an_answer_too_large_to_hold_is_refused(db, monkeypatch):
    monkeypatch.setattr(console, "MOST_CHARACTERS", 10**6)
    with pytest.raises(WayfoldError, match="over 1 MB"):
        db.ask("SELECT repeat('x', 100000) FROM generate_series(1, 1000)", most_rows=1000)


def test_only_an_admin_may_query_through_a_login_with_other_rights(home, db, name):
    client = Client(home, serving=True)
    client.servers = replace(db.servers, reader_url=db.servers.database_url)
    web, query = create_app(client, "own").test_client(), {"query": "SELECT 1"}
    answers = [
        web.post("/api/sql", json=query, headers={"Authorization": f"Bearer {token}"})
        for token in (db.create_token(name, "analyst").token, "own")
    ]
    assert [answer.status_code for answer in answers] == [400, 200]
    assert "WAYFOLD_READER_URL" in answers[0].json["error"]
    console.require_confined(db.servers.reader_url)


def test_values_keep_their_types(db):
    query = """
        SELECT 1 AS n, 1 AS n, sum(2::bigint), 0.5 AS half, '100%' AS share, NULL AS nothing,
               '2025-03-01 12:00+02'::timestamptz AS at, '{"a": [1]}'::jsonb AS nested, ARRAY['x', 'y'] AS list
    """
    answer = db.ask(query)
    assert answer.frame["at"].item() == datetime(2025, 3, 1, 10, tzinfo=UTC)
    assert answer.frame["sum"].dtype.is_integer()
    (row,) = answer.records()
    del row["at"]
    expected = {"n": 1, "n_": 1, "sum": 2, "half": 0.5, "share": "100%", "nothing": None}
    assert row == expected | {"nested": {"a": [1]}, "list": ["x", "y"]}


def test_a_row_limit_stops_an_endless_query_and_says_so(db):
    answer = db.ask("SELECT generate_series(1, 2000000000)", most_rows=5)
    assert (len(answer.frame), answer.truncated) == (5, True)


def test_an_unknown_view_lists_the_known_ones(db):
    with pytest.raises(WayfoldError, match=r"(?s)does not exist.*merges, metrics"):
        db.sql("SELECT * FROM mergers")


def test_values_are_bound_as_values(db):
    text = "'; SELECT 1 --%s\\"
    assert db.sql("SELECT %s::text, %s + 1", [text, 2]).row(0) == (text, 3)
    assert db.sql("SELECT 2 = ANY(%(some)s)", {"some": [1, 2]}).item()
    for mistake in ({"parameters": []}, {"parameters": {"a": 1}}, {"parameters": 5}, {"timeout": [1]}):
        with pytest.raises(WayfoldError):
            db.sql("SELECT %s", **mistake)
