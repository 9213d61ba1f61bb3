"""Serves the web app on the loopback interface: at the given port, or else at the home's own."""

import getpass
import sys
import threading

import waitress

from wayfold.client import Client
from wayfold.local import ports
from wayfold.runs.members import warm_up
from wayfold.web.app import create_app

if __name__ == "__main__":
    client = Client(actor=f"{getpass.getuser()} (web)", serving=True)
    app = create_app(client, client.home.secret("token"))
    listener = ports.listen(int(sys.argv[1]) if sys.argv[1:] else client.home.port or ports.FIRST_PORT)
    threading.Thread(target=warm_up, daemon=True).start()
    waitress.serve(
        app, sockets=[listener], threads=8, ident="", max_request_body_size=app.config["MAX_CONTENT_LENGTH"]
    )
