"""How many frames a second `knockback play` shows in headless Chromium: python tests/play_speed.py [AGENT GAME]

The server, the browser and this script share the machine. The player walks about and looks round all the while.
"""

import math
import sys
import tempfile
import time

from browsing import frames_shown, opened, served, wait_for

SECONDS = 10


def frames_a_second(page, width, height):
    """Only time in which a game is being played counts."""
    seconds = frames = 0
    while seconds < SECONDS:
        wait_for(page, "playing")
        page.keyboard.down(key := "wasd"[int(seconds) % 4])
        start, shown = time.monotonic(), frames_shown(page)
        while (elapsed := time.monotonic() - start) < 0.5:
            page.mouse.move(width / 2 * (1 + 0.9 * math.sin(2 * (seconds + elapsed))), height / 2)
        frames, seconds = frames + frames_shown(page) - shown, seconds + time.monotonic() - start
        page.keyboard.up(key)
        if page.get_attribute("body", "data-phase") == "over":
            page.keyboard.press("r")
    assert page.evaluate("[picture.width, picture.height]") == [width, height]
    return frames / seconds


def main(results, agent="expert", *games):
    for game in games or ("sumo", "classic", "bridge"):
        with served(game, "--vs", agent, "--seed", 0, "--results", results) as address:
            for width, height in (640, 360), (1280, 720):
                with opened(address, width, height) as page:
                    page.select_option("[name=rows]", str(height))
                    page.click("#play")
                    print(f"{game} at {width} x {height}: {frames_a_second(page, width, height):.1f} frames/s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(f"{folder}/results.sqlite", *sys.argv[1:])
