"""Redis and RabbitMQ. The private services and the Compose file use Valkey."""

from contextlib import contextmanager

import pytest

from tests.conftest import eventually, load
from tests.deployment import programs
from tests.deployment.conftest import free_port
from wayfold import connect
from wayfold.queueing.broker import Broker
from wayfold.tracks.scenes import crossroads


@contextmanager
def redis(deployment, port, folder):
    command = [
        deployment.postgres / "bin/redis-server",
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
    ]
    with deployment.process("redis", command, cwd=folder):
        yield f"redis://127.0.0.1:{port}/3"


@contextmanager
def rabbitmq(deployment, port, folder):
    prefix = programs.require("rabbitmq")
    (folder / "rabbitmq.conf").write_text(f"listeners.tcp.1 = 127.0.0.1:{port}\n")
    environment = {
        "PATH": f"{prefix}/bin:/usr/bin:/bin",
        "HOME": str(folder),
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_EPMD_PORT": str(free_port()),
        "RABBITMQ_NODENAME": "wayfold@localhost",
        "RABBITMQ_DIST_PORT": str(free_port()),
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1:1 -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
        "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
        "RABBITMQ_MNESIA_BASE": str(folder),
        "RABBITMQ_LOG_BASE": str(folder),
    }
    with (
        deployment.process("epmd", [prefix / "bin/epmd"], env=environment),
        deployment.process("rabbitmq", [prefix / "lib/rabbitmq/sbin/rabbitmq-server"], env=environment),
    ):
        yield f"amqp://guest:guest@127.0.0.1:{port}//"


@pytest.mark.parametrize("server", [redis, rabbitmq])
def test_a_trial_and_a_cut_go_through(deployment, server, tmp_path, monkeypatch):
    with server(deployment, free_port(), tmp_path) as url:
        options = deployment.options("worker", WAYFOLD_BROKER_URL=url, WAYFOLD_PROCESSES="1")
        for name in ("DATABASE", "READER", "BROKER"):
            monkeypatch.setenv(f"WAYFOLD_{name}_URL", options["env"][f"WAYFOLD_{name}_URL"])
        db = connect(tmp_path / "home")
        with deployment.up("worker", **options):
            eventually(Broker(url).answers, 120)
            trial = db.run("ib", load(db, crossroads(36)))
            eventually(lambda: len(db.workers().processes) == 2)
            assert trial.cut(clusters=5).metrics["clusters"] == 5
