import json
import os
import signal
import socket
import stat
import subprocess
from urllib.request import urlopen

import psycopg
import pytest

from tests.conftest import Command, eventually, scratch_home
from wayfold import connect
from wayfold.local import supervision


@pytest.fixture(scope="module")
def place():
    """A home whose path is too long for a socket, and holds what shells and config files trip over."""
    with scratch_home() as path:
        path.chmod(0o711)
        odd = path / ('my 100% "home" ;#\'é, ' + "long" * 20)
        try:
            yield odd
        finally:
            connect(odd).down()


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_status_and_down_start_nothing():
    with scratch_home() as path:
        command = Command(path / "unused")
        status = command.json("status")
        assert (status["worker_pid"], status["web_url"], status["sql_url"]) == (None, None, None)
        assert command.json("down") == {"stopped": False}
        assert not (path / "unused").exists()


def test_a_taken_port_is_refused_before_anything_starts():
    with scratch_home() as path, socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: another program has taken it" in Command(path).fails("up", "--port", port)
        assert connect(path).status().services == {}


def test_two_commands_at_once_start_only_what_they_need(place):
    both = [Command(place).start("datasets", "--json") for _ in range(2)]
    outputs, errors = zip(*(one.communicate() for one in both), strict=True)
    assert [output.strip() for output in outputs] == ["[]", "[]"], errors
    assert "".join(errors).count("Starting PostgreSQL") == 1
    assert list(connect(place).status().services) == ["postgres"]


def test_other_users_can_read_nothing_of_a_home(place):
    own = connect(place)
    own.upgrade()
    for folder in ("secrets", "logs", "servers", own.home.sockets):
        assert stat.S_IMODE((place / folder).stat().st_mode) == 0o700
    assert own.sql("SHOW listen_addresses").item() == ""


def test_a_killed_supervisor_leaves_no_orphan_and_is_replaced(place):
    own = connect(place)
    own.upgrade()
    postgres = own.status().services["postgres"]
    os.kill(int((place / "supervisor.pid").read_text()), signal.SIGKILL)
    eventually(lambda: not (own.home.cluster / "postmaster.pid").exists())
    assert own.datasets() == []
    assert own.status().services["postgres"] != postgres


@pytest.mark.parametrize("cut_short", [False, True])
def test_a_home_survives_what_a_reboot_leaves(place, cut_short):
    """Sockets that nobody listens on, and pid files that are empty or name what is now another program."""
    own = connect(place)
    own.start_servers()
    files = [place / "supervisor.pid", own.home.cluster / "postmaster.pid", *own.home.sockets.glob(".*.lock")]
    left = {path: (path.read_bytes().partition(b"\n")[2], path.stat()) for path in files}
    sockets = {path: path.stat() for path in own.home.runtime.rglob("*") if path.is_socket()}
    assert (len(left), len(sockets)) == (3, 3)
    own.down()
    for path, status in sockets.items():
        os.mknod(path, status.st_mode)
        os.chown(path, status.st_uid, -1)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=own.home.cluster.stat().st_uid) as other:
        for path, (rest, status) in left.items():
            path.write_bytes(b"" if cut_short else b"%d\n" % other.pid + rest)
            os.chown(path, status.st_uid, -1)
        (place / "web.json").write_text("")
        assert own.status().services == {}
        own.start_servers()
        assert own.datasets() == []
        assert other.poll() is None


def test_the_readers_own_password_and_settings_are_put_back_at_a_start(place):
    own = connect(place)
    own.upgrade()
    with psycopg.connect(own.status().sql_url, autocommit=True) as reader:
        reader.execute("SET default_transaction_read_only = off")
        reader.execute(
            "ALTER ROLE CURRENT_USER PASSWORD 'changed'; ALTER ROLE CURRENT_USER SET work_mem = '1TB'"
        )
    own.down()
    assert own.sql("SHOW work_mem").item() != "1TB"


def test_services_of_another_version_are_replaced(place, monkeypatch, capsys):
    own = connect(place)
    own.down()
    with monkeypatch.context() as patch:
        patch.setattr(supervision, "code_version", lambda: "0.0.0")
        own.upgrade()
    old = own.status().services["postgres"]
    assert own.datasets() == []
    assert "another version" in capsys.readouterr().err
    assert not is_alive(old)


def test_homes_run_side_by_side_and_down_stops_every_process(place, db):
    command = Command(place)
    first = db.up().model_dump()
    command("down")
    both = [command.start("up", "--json") for _ in range(2)]  # From cold, and at once.
    second, same = (json.loads(one.communicate()[0]) for one in both)
    assert second == same
    assert first["web_url"].split("/")[2] != second["web_url"].split("/")[2]
    assert [urlopen(status["web_url"]).status for status in (first, second)] == [200, 200]
    assert set(second["services"]) == {"postgres", "valkey", "worker", "web"}
    command("down")
    assert not any(map(is_alive, second["services"].values()))
    assert db.status().services == first["services"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs the servers as another account")
def test_a_home_that_the_server_account_cannot_reach_is_refused(tmp_path):
    assert "Set WAYFOLD_HOME to a folder outside it" in Command(tmp_path / "home").fails("datasets")
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(("name", "value"), [("WAYFOLD_THREADS", "all"), ("WAYFOLD_TIME_LIMIT", "6h")])
def test_a_bad_setting_is_refused_before_a_service_inherits_it(tmp_path, name, value):
    assert f"{name} is '{value}'" in Command(tmp_path, **{name: value}).fails("up")
