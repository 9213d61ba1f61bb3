import re
import shutil
import subprocess

import psycopg
import pytest
import requests

from tests.conftest import eventually
from tests.deployment.conftest import DOCKER, configuration
from wayfold.client.demo import as_frame
from wayfold.tracks.scenes import crossroads


def test_there_is_no_default_password_and_none_is_ever_replaced(tmp_path):
    folder = shutil.copytree(DOCKER, tmp_path / "docker", ignore=lambda *_: [".env"])
    refused = configuration(folder)
    assert refused.returncode and "run docker/passwords.sh" in refused.stderr
    assert not re.search(r"PASSWORD(?!:\?)[^}: ]*}", (folder / "compose.yaml").read_text())
    subprocess.run([folder / "passwords.sh"], check=True)
    written = (folder / ".env").read_text()
    assert len(set(re.findall(r"=([0-9a-f]{48})\n", written))) == 5
    assert (folder / ".env").stat().st_mode & 0o777 == 0o600
    assert subprocess.run([folder / "passwords.sh"], capture_output=True).returncode
    assert (folder / ".env").read_text() == written


def test_no_service_is_root_unchecked_or_open_to_the_network(services):
    assert set(services) == {"database", "broker", "migrate", "web", "worker"}
    for name, service in services.items():
        assert service["user"].split(":")[0] not in ("root", "0")
        assert "healthcheck" in service or name == "migrate"
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
        assert ("WAYFOLD_OWNER_URL" in service["environment"]) == (name == "migrate")


@pytest.mark.parametrize(
    "statement", ["SELECT pg_advisory_lock(1)", "CREATE TEMP TABLE t ()", "TABLE wayfold.runs"]
)
def test_the_reader_is_confined(deployment, statement):
    url = deployment.services["web"]["environment"]["WAYFOLD_READER_URL"]
    with psycopg.connect(url, autocommit=True) as reader:
        reader.execute("SET default_transaction_read_only = off")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute(statement)


def test_the_services_run_a_trial_for_a_token(deployment, tmp_path):
    port, wayfold = str(deployment.ports["broker"]), deployment.command()
    assert "No worker on this machine is ready" in wayfold.fails("workers", "--check")
    as_frame(crossroads(36)).write_csv(tmp_path / "fixes.csv")
    public = deployment.options("web", WAYFOLD_PUBLIC_URL="https://wayfold.example.org")
    with (
        deployment.up("broker", "--port", port, "--bind", "127.0.0.1", check=("-p", port), cwd=tmp_path),
        deployment.up("web", **public),
        deployment.up("worker") as worker,
        requests.Session() as http,
    ):
        wayfold("ingest", tmp_path / "fixes.csv", "--name", "junction")
        secret = wayfold.json("token", "create", "ada", "--role", "analyst")["token"]
        site, http.trust_env = f"http://127.0.0.1:{deployment.ports['web']}", False
        assert http.get(f"{site}/api/metrics").status_code == 401
        signed_in = http.get(site, params={"token": secret}, headers={"Host": "wayfold.example.org"})
        assert "Secure" in signed_in.headers["Set-Cookie"]
        http.headers["Authorization"] = f"Bearer {secret}"
        (run,) = http.post(f"{site}/api/runs", json={"method": "ib", "dataset": "junction"}).json()
        eventually(lambda: http.get(f"{site}/api/runs/{run['name']}").json()["finished_at"])
        metrics = http.get(f"{site}/api/metrics").text
        assert 'wayfold_runs{method="ib",state="done"} 1.0' in metrics
        assert 'wayfold_request_seconds_count{endpoint="workers.metrics",status="401"} 1.0' in metrics
    assert worker.returncode == 0
    assert wayfold("sql", "SELECT actor FROM runs WHERE dataset = 'junction'") == "actor\nada\n"
    assert "token=" not in (deployment.path / "web.log").read_text()
    assert f"{run['name']}: done in" in (deployment.path / "worker.log").read_text()
