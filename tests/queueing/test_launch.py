"""What a service does as it starts."""

import os
import socket

import pytest

from tests.conftest import Command
from wayfold.local import ports
from wayfold.local.home import Home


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
