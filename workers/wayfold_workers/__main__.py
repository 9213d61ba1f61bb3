"""Runs a worker in the foreground. Arguments go to `celery worker`."""

import sys

if __name__ == "__main__":
    from wayfold_workers.app import app

    options = [
        "--loglevel=INFO",
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
    ]
    app.start(["--app=wayfold_workers.app", "--quiet", "worker", *options, *sys.argv[1:]])
