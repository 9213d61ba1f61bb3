"""What a service does as it starts."""

import os
import socket
import threading
from unittest.mock import Mock

import pytest

from tests.conftest import Command
from wayfold.local import ports
from wayfold.local.home import Home
from wayfold_workers import process


def test_a_kernel_that_fails_to_load_is_logged_and_the_process_still_gets_ready(monkeypatch, caplog):
    attending = threading.Event()
    monkeypatch.setattr(process.runs, "warm_ups", lambda: [lambda: 1 / 0])
    monkeypatch.setattr(process.jobs, "warm_up", lambda: None)
    monkeypatch.setattr(process.reconciler, "attend", lambda *_: attending.set())
    process.get_ready(None, None, Mock(), "main")
    assert attending.wait(10) and "ZeroDivisionError" in caplog.text


def test_a_web_app_whose_port_was_taken_meanwhile_takes_another(tmp_path):
    home = Home(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as other:
        home.remember_port(taken := other.getsockname()[1])
        assert not ports.is_held_by(home, os.getpid())
        with ports.listen_for(home) as own:
            assert own.getsockname()[1] == home.port != taken
    assert ports.is_held_by(home, os.getpid())


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--host", "a..b", "is no address of this machine"),
        ("--public-url", "https://example.org/wayfold", "with no path"),
    ],
)
def test_serve_refuses_a_bad_address_before_anything_starts(tmp_path, option, value, cause):
    assert cause in Command(tmp_path / "home").fails("serve", option, value)
    assert not (tmp_path / "home").exists()
