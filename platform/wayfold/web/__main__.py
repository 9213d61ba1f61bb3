"""Serves the web app: `python -m wayfold.web [PORT [HOST [PUBLIC_URL]]]`. By default at the home's own port."""

import getpass
import logging
import sys
import threading

import waitress

from wayfold.client import Client
from wayfold.local import ports
from wayfold.runs.members import warm_up
from wayfold.web.app import create_app
from wayfold.web.metrics import time_requests


def main(port: str = "", host: str = ports.HOST, public_url: str = "") -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s [web %(process)d] %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns of each request that waits.
    client = Client(actor=f"{getpass.getuser()} (web)", serving=True)
    public = ports.public_address(public_url) if public_url else None
    # A server that is open to the network cannot know its names, and relies on the tokens alone.
    names = ["*"] if not ports.is_private(host) else [str(public.hostname)] if public else []
    app = create_app(client, client.home.secret("token"), names)
    time_requests(app)
    listener = ports.listen(int(port), host) if port else ports.listen_for(client.home)
    threading.Thread(target=warm_up, daemon=True).start()
    waitress.serve(
        app,
        sockets=[listener],
        threads=8,
        connection_limit=500,
        asyncore_use_poll=True,
        ident="",
        url_scheme=public.scheme if public else "http",
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
