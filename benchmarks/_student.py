"""A student on the hub with no browser: it sends what JupyterLab and `panel.js` would send."""

import json
import math
import time
import uuid
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import websocket
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.base import (
    deserialize_msg_from_ws_v1,
    serialize_msg_to_ws_v1,
)

PATIENCE = 120  # seconds
DRAG_SECONDS = 2  # from one end of a slider to the other
REST_SECONDS = 0.2  # panel.js waits this long before it asks for the sharp frame
PICTURE = (934, 420)  # pixels, as on a laptop


class Student:
    def __init__(self, hub: Any, name: str) -> None:
        self.hub, self.name = hub, name
        self.panels: dict[str, Any] = {}  # each one's controls, by the id of its channel
        self._session = Session()

    def arrive(self) -> None:
        """Start a server, and pull the course into it."""
        self.hub.request("POST", f"/hub/api/users/{self.name}/server")
        progress = self.hub.request("GET", f"/hub/api/users/{self.name}/server/progress")
        if '"ready": true' not in progress:
            raise RuntimeError(f"{self.name}'s server did not start:\n{progress}")
        query = urlencode({"repo": self.hub.repository.as_uri()})
        if '"finished"' not in (pull := self._request("GET", f"git-pull/api?{query}")):
            raise RuntimeError(f"{self.name}'s pull failed:\n{pull}")

    def run(self, lesson: str) -> None:
        """Open a lesson with a new kernel, and run all its cells."""
        path = f"course/{lesson}"
        cells = json.loads(self._request("GET", f"api/contents/{path}"))["content"]["cells"]
        opening = {"path": path, "type": "notebook", "kernel": {"name": "python3"}}
        self._opened = json.loads(self._request("POST", "api/sessions", opening))
        channels = f"/user/{self.name}/api/kernels/{self._opened['kernel']['id']}/channels"
        self._socket = websocket.create_connection(
            self.hub.url.replace("http", "ws", 1) + channels,
            timeout=PATIENCE,
            header={"Authorization": f"token {self.hub.secret}"},
            subprotocols=["v1.kernel.websocket.jupyter.org"],
            http_no_proxy=["127.0.0.1"],
        )
        self.panels = {}
        for cell in cells:
            if cell["cell_type"] == "code":
                self._execute(cell["source"])

    def close_lesson(self) -> None:
        self._socket.close()
        self._request("DELETE", f"api/sessions/{self._opened['id']}")

    def sliders(self) -> list[tuple[str, dict[str, Any]]]:
        return [
            (panel, control)
            for panel, controls in self.panels.items()
            for control in controls
            if control["kind"] == "slider"
        ]

    def drag(self, panel: str, slider: dict[str, Any]) -> list[float]:
        """The seconds that each frame took. As under a hand, a slow frame skips some notches."""
        notches = len(slider["names"])
        choices = {c["name"]: c["start"] for c in self.panels[panel] if "start" in c}
        start, notch, waits, pictures = time.perf_counter(), -1, [], set()
        for _ in range(notches):
            reached = math.floor((time.perf_counter() - start) / DRAG_SECONDS * notches)
            choices[slider["name"]] = notch = min(max(reached, notch + 1), notches - 1)
            time.sleep(max(start + DRAG_SECONDS * notch / notches - time.perf_counter(), 0))
            asked = time.perf_counter()
            pictures.add(self._frame(panel, choices, resting=False))
            waits.append(time.perf_counter() - asked)
            if notch == notches - 1:
                break
        if len(pictures) < 2:
            raise RuntimeError(f"{self.name}'s slider {slider['name']} changed nothing.")
        time.sleep(REST_SECONDS)
        self._frame(panel, choices, resting=True)
        return waits

    def _execute(self, code: str) -> None:
        for kind, content, _ in self._ask("execute_request", {"code": code, "silent": False}):
            if kind == "error":
                raise RuntimeError(f"{self.name}: {content['ename']}: {content['evalue']}")
            setup = content["data"]["state"].get("setup", {}) if kind == "comm_open" else {}
            if setup.get("kind") == "panel":
                self.panels[setup["channel"]] = setup["controls"]

    def _frame(self, panel: str, choices: dict[str, int], resting: bool) -> bytes:
        ticket = uuid.uuid4().hex
        request = dict(
            ticket=ticket, choices=choices, gestures=[], size=PICTURE, sharpness=1, resting=resting
        )
        message = {"comm_id": panel, "data": {"method": "custom", "content": request}}
        for _, content, buffers in self._ask("comm_msg", message):
            reply = content.get("data", {}).get("state", {}).get("state", {})
            if reply.get("ticket") == ticket:
                if reply["failed"]:
                    raise RuntimeError(f"{self.name}: {reply['notice']}")
                return buffers[0]
        raise RuntimeError(f"{self.name}'s panel did not answer.")

    def _ask(self, kind: str, content: dict[str, Any]) -> Iterator[tuple[str, Any, list[bytes]]]:
        """Send a message. Yields the kind, content and buffers of each answer, until it is idle."""
        message = self._session.msg(kind, content)
        self._socket.send_binary(serialize_msg_to_ws_v1(message, "shell", self._session.pack))
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            _, parts = deserialize_msg_from_ws_v1(self._socket.recv())
            header, parent, _, answer = map(json.loads, parts[:4])
            if parent.get("msg_id") == message["msg_id"]:
                if answer.get("execution_state") == "idle":
                    return
                yield header["msg_type"], answer, parts[4:]
        raise TimeoutError(f"{self.name}'s kernel was still busy after {PATIENCE} s.")

    def _request(self, method: str, path: str, body: Any = None) -> str:
        return self.hub.request(method, f"/user/{self.name}/{path}", body)
