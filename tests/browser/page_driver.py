"""Chromium, and a driver for the players' page in it."""

import asyncio
import shutil
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"viewport": {"width": 390, "height": 800}, "device_scale_factor": 2, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
HEX_SIZE_CSS_PX = 2**6.5
"""The width of a hex when the page opens."""
_TIMEOUT_MS = 45_000
_CHROMIUM_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextmanager
def launch_browser():
    expect.set_options(timeout=_TIMEOUT_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=_CHROMIUM_FLAGS) as browser,
    ):
        yield browser


@contextmanager
def poll_during_waits(callback):
    """Poll `callback` on Playwright's event loop within the `with` block.

    This lets the test thread process server requests while Playwright is waiting.
    """
    loop = asyncio.get_running_loop()

    def run_callback():
        nonlocal timer
        callback()
        timer = loop.call_later(0.003, run_callback)

    timer = loop.call_soon(run_callback)
    try:
        yield
    finally:
        timer.cancel()


class PageDriver:
    """A page in a new browser context, which is one device."""

    def __init__(self, browser, device):
        self.page, self.has_touch = browser.new_page(**device), device.get("has_touch", False)
        self.page.set_default_timeout(_TIMEOUT_MS)
        self.errors, self.request_urls = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._record_policy_violation)
        self.page.on("request", lambda request: self.request_urls.append(request.url))

    def _record_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def wait_for_map(self):
        """Wait until the map has finished rendering and animating, as indicated by its `aria-busy` attribute."""
        self.page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
        self.page.wait_for_selector("#map[aria-busy=false]")

    def wait_until(self, condition):
        deadline = time.monotonic() + _TIMEOUT_MS / 1000
        while not condition():
            assert time.monotonic() < deadline, "timeout"
            self.page.wait_for_timeout(20)

    def get_region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press_button(self, name):
        self.get_button(name).tap() if self.has_touch else self.get_button(name).click()

    def open_place(self, name):
        self.press_button("Places")
        self.page.get_by_role("searchbox").fill(name)
        self.get_region("Places").get_by_role("button").first.click()
        expect(self.get_region("Spot")).to_be_visible()
        self.wait_for_map()

    def pick_character(self, name):
        self.press_button("Party")
        self.press_button(f"Play {name}")
        expect(self.get_button(f"Play {name}")).to_have_attribute("aria-pressed", "true")
        self.press_button("Map")

    def get_screen_point(self, hexes_down=0):
        """Return the screen position `hexes_down` hexes below the center of the visible map, at the initial zoom."""
        canvas, sheet = (self.page.locator(selector).bounding_box() for selector in ("#map", "#sheet"))
        bottom = sheet["y"] if sheet["x"] == canvas["x"] else canvas["y"] + canvas["height"]
        return canvas["x"] + canvas["width"] / 2, (canvas["y"] + bottom) / 2 + hexes_down * HEX_SIZE_CSS_PX

    def tap_map(self, hexes_down=0):
        self.wait_for_map()
        (self.page.touchscreen.tap if self.has_touch else self.page.mouse.click)(*self.get_screen_point(hexes_down))

    def drag_touch_points(self, *strokes, step_count=6):
        """Simulate a multi-touch drag with one touch point for each `(start, end)` pair in `strokes`.

        The gesture pauses before the release to prevent inertial scrolling.
        """
        session = self.page.context.new_cdp_session(self.page)
        for step in range(step_count + 1):
            fraction = step / step_count
            points = [
                {"id": index, "x": x + (end_x - x) * fraction, "y": y + (end_y - y) * fraction}
                for index, ((x, y), (end_x, end_y)) in enumerate(strokes)
            ]
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
        self.page.wait_for_timeout(150)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def read_map_color(self, hexes_down=0):
        """Return the mean RGB color of the canvas around `get_screen_point(hexes_down)`."""
        script = """([x, y]) => {
            const canvas = document.getElementById("map"), top = canvas.getBoundingClientRect().top;
            const [left, upper] = [x - 18, y - top - 18].map((value) => value * devicePixelRatio);
            return [...canvas.getContext("2d").getImageData(left, upper, 12 * devicePixelRatio, 12).data];
        }"""
        values = self.page.evaluate(script, self.get_screen_point(hexes_down))
        return tuple(4 * sum(values[channel::4]) / len(values) for channel in range(3))
