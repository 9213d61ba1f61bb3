"""Prints the OpenAPI description, from which the browser code gets its types."""

import json

from wayfold.client import Client
from wayfold.web.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app(Client(serving=True), token="").api_doc))
