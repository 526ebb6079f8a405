import os
import re
import shutil
import threading
from contextlib import ExitStack

import httpx2
import pytest
from support import copy_example, missing

from jizhu import Memory
from jizhu.server.listening import listen, make_server

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def shop(plain_space):
    """The example workspace, searched by keywords."""
    copy_example(plain_space.root)
    plain_space.settings(plain_space.read("jizhu.toml") + '[models]\nencoder = "none"\n')
    plain_space.at("2026-03-11T09:00:00+08:00")
    return plain_space


@pytest.fixture
def serve():
    """Serves a workspace on a port of loopback, and returns a client for it. `client.stop()` ends it."""
    with ExitStack() as everything:

        def start(space, token=None, port=0):
            stack = everything.enter_context(ExitStack())
            server = make_server(stack.enter_context(Memory(space.root, background=True)), token)
            listener = stack.enter_context(listen("127.0.0.1", port))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=60))
            client.stop = stack.close
            return client

        yield start


@pytest.fixture
def api(serve, shop):
    return serve(shop)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or missing("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)


@pytest.fixture
def visit(serve, browser):
    """Opens the dashboard. A script error, or anything that the content policy blocks, fails the test."""
    contexts, faults = [], []

    def note_error(line):
        if line.type == "error" and not re.search(
            "status of 4|ERR_CONNECTION_|ERR_EMPTY_RESPONSE", line.text
        ):
            faults.append(line.text)

    def open_page(client, place="", **options):
        contexts.append(browser.new_context(**{"locale": "en-US", "timezone_id": "Asia/Shanghai"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note_error)
        page.goto(f"{client.base_url}/#/{place}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
