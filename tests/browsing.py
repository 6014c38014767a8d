"""`knockback play` as a process of its own, with its page open in headless Chromium."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 300_000  # milliseconds; a game may have to be compiled


@contextmanager
def served(*words):
    """Gives the page's address."""
    command = [sys.executable, "-m", "knockback", "play", *map(str, words), "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def opened(address, width, height):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page, errors = browser.new_page(viewport={"width": width, "height": height}), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(address)
        wait_for(page, "ready")
        yield page
        browser.close()
        assert not errors, errors


def wait_for(page, *phases):
    page.wait_for_selector(", ".join(f"body[data-phase={phase}]" for phase in phases), state="attached")


def frames_shown(page):
    return int(page.get_attribute("#picture", "data-frames") or 0)
