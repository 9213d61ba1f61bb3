"""Runs a worker in the foreground. Arguments go to `celery worker`."""

import subprocess
import sys

if __name__ == "__main__":
    from wayfold_workers.app import app

    # One process compiles the kernels into the cache, so that the children only have to load them.
    subprocess.run(
        [sys.executable, "-P", "-c", "from wayfold.runs.perform import warm_up; warm_up()"], check=True
    )
    options = [
        "--concurrency=2",
        "--loglevel=INFO",
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
    ]
    app.start(["--app=wayfold_workers.app", "--quiet", "worker", *options, *sys.argv[1:]])
