"""Drivers for the Share dialog, and for a client that speaks the browser protocol over loopback."""

import json
from contextlib import closing, suppress
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import segno
from PIL import Image
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageWriter
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from app.ui.features.share.dialog import ShareDialog

TIMEOUT_MS = 60_000


def open_share_dialog(driver):
    driver.click_button("Share with players")
    return driver.window.findChild(ShareDialog)


def start_sharing(driver, port=0):
    """Start sharing on `port` and return the Share dialog. If `port` is `None`, keep the dialog's current port."""
    dialog = open_share_dialog(driver)
    if port is not None:
        dialog.port_input.setValue(port)
    driver.click_button("Start sharing", dialog)
    return dialog


def close_share_dialog(driver, dialog):
    driver.click_button("Close", dialog)
    driver.activate_window()


def is_qr_code_of(widget, url):
    """Return whether `widget` displays the QR code of `url`."""
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(widget.grab().toImage())
    pixels = np.asarray(Image.open(BytesIO(buffer.data().data())).convert("RGB")).astype(int).sum(2)
    rows, columns = np.nonzero(pixels == 0)
    if not rows.size:
        return False
    expected_modules = np.array(segno.make_qr(url, error="m").matrix, bool)
    fractions = (np.arange(len(expected_modules)) + 0.5) / len(expected_modules)
    sample_rows, sample_columns = ((axis.min() + fractions * np.ptp(axis)).astype(int) for axis in (rows, columns))
    return np.array_equal(pixels[np.ix_(sample_rows, sample_columns)] < 384, expected_modules)


def post_join(url):
    """POST to the `join` endpoint under `url`, and return the response status and body."""
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    with closing(HTTPConnection(parts.netloc, timeout=TIMEOUT_MS / 1000)) as connection:
        headers = {"Origin": f"http://{parts.netloc}", "Content-Type": "application/json"}
        connection.request("POST", f"{parts.path}join", json.dumps({"credential": ""}), headers)
        response = connection.getresponse()
        return response.status, response.read()


class PlayerClient:
    """A device that has joined through `url`. It runs Qt's event loop while it waits."""

    def __init__(self, qtbot, url, exit_stack):
        self._qtbot, netloc = qtbot, urlsplit(url).netloc
        credential = json.loads(post_join(url)[1])["credential"]
        self.socket = exit_stack.enter_context(
            connect(f"ws://{netloc}/{credential}/socket", origin=f"http://{netloc}", proxy=None)
        )
        self.messages, self.state, self.close_code, self._request_id = [], {}, None, 0
        self.wait_until(lambda: self.state.get("party"))

    def wait_until(self, condition):
        """Receive messages until `condition()` is true, and return its value."""
        self._qtbot.waitUntil(lambda: bool(self._receive_messages() or condition()), timeout=TIMEOUT_MS)
        return condition()

    def send_request(self, message_type, **fields):
        """Send a request of `message_type` with `fields`, and wait for and return the response with the same ID."""
        self._request_id += 1
        self.socket.send(json.dumps({"type": message_type, "id": self._request_id, **fields}))
        return self.wait_until(lambda: [item for item in self.messages if item.get("id") == self._request_id])[0]

    def wait_for_question(self, character, kind):
        def list_questions():
            return [
                question
                for question in self.state["questions"]
                if (question["character"], question["kind"], question["answer"]) == (character, kind, None)
            ]

        return self.wait_until(list_questions)[0]

    def answer_roll(self, character, value):
        return self.send_request("answer", question_id=self.wait_for_question(character, "roll")["id"], value=value)

    def _receive_messages(self):
        with suppress(TimeoutError):
            try:
                while True:
                    self.messages.append(message := json.loads(self.socket.recv(timeout=0)))
                    if message["type"] == "state":
                        self.state |= message
            except ConnectionClosed as error:
                self.close_code = error.rcvd.code if error.rcvd else 1006
