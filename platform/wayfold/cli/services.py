"""Commands that start, stop and describe the services."""

from typing import TYPE_CHECKING, Annotated

import typer

from wayfold import connect
from wayfold.cli.output import AsJson, print_fields, print_json

if TYPE_CHECKING:
    from wayfold.client.services import Status

app = typer.Typer()
Port = Annotated[
    int | None,
    typer.Option(min=1, max=65535, envvar="WAYFOLD_PORT", help="The web app's port; by default a free one."),
]


@app.command()
def demo(port: Port = None, as_json: AsJson = False) -> None:
    """Start everything, run a few trials on generated data and print the address."""
    from wayfold.cli.runs import print_runs
    from wayfold.client.demo import populate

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
    processes: Annotated[int, typer.Option(min=1, help="How many runs it does at once.")] = 2,
    as_json: AsJson = False,
) -> None:
    """Run a worker in the foreground."""
    from wayfold.local.launch import become

    db = connect()
    db.start_servers()
    if as_json:
        print_json({"processes": processes})
    become("worker", db.home, f"--concurrency={processes}")


@app.command()
def serve(port: Port = None, as_json: AsJson = False) -> None:
    """Run the web app in the foreground, on the loopback interface."""
    from wayfold.local import ports
    from wayfold.local.launch import become

    db, chosen = connect(), port or ports.free_port(None)
    ports.listen(chosen).close()
    db.start_servers()
    url = ports.address(chosen, db.home.secret("token"))
    print_json({"web_url": url}) if as_json else print(f"Open {url}")
    become("web", db.home, str(chosen))


@app.command()
def upgrade(as_json: AsJson = False) -> None:
    """Create or migrate the schema in your own database. A private one migrates itself."""
    revision = connect().upgrade()
    print_json({"schema": revision}) if as_json else print(f"The database is at schema {revision}.")


def _print_status(now: "Status") -> None:
    from wayfold.local.services import TITLES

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
