"""Drives headless Chromium over its DevTools protocol, through a pair of pipes."""

import base64
import json
import os
import select
import subprocess
import time

import numpy as np

PATIENCE = 60
READ_CANVAS = """new Promise((resolve) => {
  const canvas = document.querySelector("canvas");
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(canvas, 0, 0, width, height);
  const reader = new FileReader();
  reader.onload = () => resolve([height, reader.result]);
  reader.readAsDataURL(new Blob([pen.getImageData(0, 0, width, height).data]));
})"""


class Browser:
    """One tab. `problems` gathers its exceptions, and what its policy or anything else made it log."""

    def __init__(self, program, profile):
        (commands, self._commands), (self._answers, answers) = os.pipe(), os.pipe()
        flags = ["--headless", "--remote-debugging-pipe", "--disable-gpu", f"--user-data-dir={profile}"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        # Chromium's sandbox does not work for root, as which containers run.
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        # Sandboxed iframes then belong to the tab's own process, and so to its session.
        flags += ["--disable-features=IsolateSandboxedIframes"]
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags, "about:blank"],
            stdin=commands,
            stdout=answers,
        )
        os.close(commands)
        os.close(answers)
        self._unread, self._calls, self._session = b"", 0, {}
        self.problems, self.contexts, self._loads = [], {}, 0
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        # It ends when its commands do.
        os.close(self._commands)
        self._process.wait(PATIENCE)
        os.close(self._answers)

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._answers], [], [], PATIENCE)[0], "Chromium does not answer"
            more = os.read(self._answers, 1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            self.problems.append(details)
        elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
            self.problems.append(details["entry"]["text"])
        elif event == "Runtime.executionContextCreated":
            self.contexts[details["context"]["auxData"]["frameId"]] = details["context"]["id"]
        elif event == "Page.loadEventFired":
            self._loads += 1
        return message

    def call(self, method, **parameters):
        self._calls += 1
        command = {"id": self._calls, "method": method, "params": parameters, **self._session}
        os.write(self._commands, json.dumps(command).encode() + b"\0")
        while (message := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path, width=760, height=900, scripts=True):
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        loads = self._loads
        self.call("Page.navigate", url=path.absolute().as_uri())
        while self._loads == loads:
            self._receive()

    def iframes(self):
        """What `evaluate` takes as `within`, for each."""
        children = self.call("Page.getFrameTree")["frameTree"]["childFrames"]
        return [self.contexts[child["frame"]["id"]] for child in children]

    def evaluate(self, expression, within=None):
        context = {} if within is None else {"contextId": within}
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True, **context
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, condition, within=None):
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(condition, within):
            assert not self.problems and time.monotonic() < deadline, (condition, self.problems)
            time.sleep(0.03)

    def press(self, *keys, shift=False):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, modifiers=8 * shift)

    def drag(self, start, end):
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def swipe(self, starts, ends):
        """With a finger for each start."""
        for kind, places in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            fingers = [{"id": k, "x": x, "y": y} for k, (x, y) in enumerate(places)]
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)

    def canvas(self, within=None):
        """Red, green and blue of each of the page's pixels in the viewer's canvas, once it has come to rest."""
        self.wait_for("document.querySelector('canvas')?.ariaBusy === 'false'", within)
        height, url = self.evaluate(READ_CANVAS, within)
        return (
            np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8)
            .reshape(height, -1, 4)[..., :3]
            .astype(int)
        )
