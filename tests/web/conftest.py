"""The real web app of the session's home, and a real Chromium signed in to it."""

import os
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-quic", "--disable-background-networking", "--enable-unsafe-swiftshader"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def address(db):
    return urlsplit(db.up().web_url)


@pytest.fixture(scope="session")
def site(address):
    return f"http://{address.netloc}"


@pytest.fixture(scope="session")
def token(address):
    return parse_qs(address.query)["token"][0]


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def api(playwright, site, token):
    """An HTTP client that carries the token."""
    return playwright.request.new_context(
        base_url=site, extra_http_headers={"Authorization": f"Bearer {token}"}
    )


@pytest.fixture(scope="session")
def browser(playwright):
    found = os.environ.get("WAYFOLD_TEST_BROWSER") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    chromium = playwright.chromium.launch(executable_path=found, args=FLAGS)
    yield chromium
    chromium.close()


@pytest.fixture
def page(browser, address, site):
    """A signed-in page. The test fails if a script throws, breaks the content policy or leaves the machine."""
    context = browser.new_context(base_url=site, viewport={"width": 1440, "height": 900})
    context.request.get(address.geturl())
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.route(
        lambda url: not url.startswith(site), lambda route: (faults.append(route.request.url), route.abort())
    )
    yield opened
    context.close()
    assert faults == []
