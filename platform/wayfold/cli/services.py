"""Commands that start, stop and describe the services."""

from typing import Annotated
lazy import socket

import typer

from wayfold import connect
from wayfold.cli.options import (
    AsJson,
)
from wayfold.cli.output import print_fields, print_json, print_table
from wayfold.cli.showing import print_runs
from wayfold.errors import WayfoldError
lazy from wayfold.client.demo import populate
lazy from wayfold.client.services import Status, Workload
lazy from wayfold.local import ports
lazy from wayfold.local.launch import become
lazy from wayfold.local.services import TITLES
lazy from wayfold.queueing.waiting import START_A_WORKER

app = typer.Typer()
Port = Annotated[
    int | None,
    typer.Option(min=1, max=65535, envvar="WAYFOLD_PORT", help="The web app's port; by default a free one."),
]


@app.command()
def demo(port: Port = None, as_json: AsJson = False) -> None:
    """Start everything, run a few trials on generated data and print the address."""
    db = connect()
    now = db.up(port)
    trials = populate(db)
    if as_json:
        print_json(now.model_dump() | {"runs": trials})
        return
    print_runs(trials)
    print(f"\nOpen {now.web_url}\n`wayfold down` stops the services.")


@app.command()
def up(port: Port = None, as_json: AsJson = False) -> None:
    """Start the private database, broker, worker and web app, and print the address."""
    now = connect().up(port)
    print_json(now) if as_json else print(f"Open {now.web_url}")


@app.command()
def down(as_json: AsJson = False) -> None:
    """Stop the private services. The data stays."""
    stopped = connect().down()
    print_json({"stopped": stopped}) if as_json else print("Stopped." if stopped else "Nothing was running.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what is running, the web address and the read-only SQL login."""
    now = connect().status()
    print_json(now) if as_json else _print_status(now)


@app.command()
def worker(
    processes: Annotated[
        int, typer.Option(min=1, envvar="WAYFOLD_PROCESSES", help="How many trials it does at once.")
    ] = 2,
    as_json: AsJson = False,
) -> None:
    """Run a worker in the foreground. It keeps one more process for previews and cuts."""
    db = connect()
    db.start_servers()
    if as_json:
        print_json({"processes": processes})
    become("worker", db.home, str(processes))


@app.command()
def workers(
    check: Annotated[
        bool, typer.Option("--check", help="Fail unless a worker on this machine is ready.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the workers' processes and the queue."""
    now = connect().workers()
    if check and socket.gethostname() not in {process.host for process in now.processes}:
        raise WayfoldError("No worker on this machine is ready. Its log says why, if one was started.")
    print_json(now) if as_json else _print_workload(now)


@app.command()
def serve(
    port: Port = None,
    host: Annotated[
        str, typer.Option(envvar="WAYFOLD_HOST", help="The address to listen on; 0.0.0.0 for all.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str,
        typer.Option(
            envvar="WAYFOLD_PUBLIC_URL", help="Its address behind a proxy, such as one that adds TLS."
        ),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Run the web app in the foreground."""
    db, chosen = connect(), port or ports.free_port(None)
    public = public_url and ports.public_address(public_url).geturl()
    ports.listen(chosen, host).close()
    db.start_servers()
    if ports.is_private(host) and not public:
        url, advice = ports.address(chosen, db.home.secret("token")), ""
    else:  # What a shared server prints ends up in logs, so it holds no token.
        url = public or f"http://{f'[{host}]' if ':' in host else host}:{chosen}/"
        advice = " and sign in with a token from `wayfold token create NAME --role admin`"
    print_json({"web_url": url}) if as_json else print(f"Open {url}{advice}")
    become("web", db.home, str(chosen), host, public)


@app.command()
def upgrade(as_json: AsJson = False) -> None:
    """Create or migrate the schema in your own database. A private one migrates itself."""
    revision = connect().upgrade()
    print_json({"schema": revision}) if as_json else print(f"The database is at schema {revision}.")


def _print_status(now: Status) -> None:
    states = {
        name: f"running, process {now.services[name]}" if name in now.services else "stopped"
        for name in TITLES
    }
    servers = (
        {"home": now.home, **states} if now.private else {"servers": "your own, named by the environment"}
    )
    print_fields(
        servers | {"worker processes": now.workers, "address": now.web_url, "read-only SQL": now.sql_url}
    )


def _print_workload(now: Workload) -> None:
    columns = ["host", "pid", "lane", "threads", "megabytes", "code_version", "doing"]
    if now.processes:
        print_table(columns, ([getattr(process, name) for name in columns] for process in now.processes))
    else:
        print(f"No worker is running. {START_A_WORKER}")
    print()
    columns = ["name", "actor", "lane", "state", "stage", "created_at"]
    if now.queue:
        print_table(columns, ([getattr(turn, name) for name in columns] for turn in now.queue))
    else:
        print("Nothing is running or waiting.")
    if (more := sum(group.count for group in now.backlog) - len(now.queue)) > 0:
        print(f"... and {more:,} more")
