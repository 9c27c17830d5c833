#!/usr/bin/env python3
"""Runs the opening examples of the pages that are its arguments, all at once and each in a namespace of its own.

An example is the code blocks above a page's first section:

  yaml     Is written to the file that its first line names, as in "# web.yaml".
  sh       Is run as one script, unless it starts one of hack/, as the README's two commands do.
  console  Has commands after "$ ". If the page shows a command's output, the real one must be the same, where
           "…" stands for any text, and times and generated names may differ. The command must fail if, and only
           if, the page shows an error. A plain `explain` is repeated until it agrees, as a reader would repeat it.
  text     Must arrive as a chat message.

examples_test.sh prepares the cluster and the working folder.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PATIENCE_SECONDS = 180

# What differs from run to run: times, durations, the names of ReplicaSets and pods, and measured requests.
VARIABLE = re.compile(r"\S+T\S+Z|\b(?:\d+m)?\d+s\b|(?<=web-)\w{6,10}(?:-\w{5})?\b|[\d.]+% \(\d+ of \d+\)")


class Mismatch(Exception):
    """The cluster did not do what the page says."""


class Chat(BaseHTTPRequestHandler):
    """Stands in for a Slack webhook."""

    messages: list[str] = []

    def do_POST(self) -> None:
        self.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def agrees(shown: str, real: str) -> bool:
    def plain(text: str) -> str:
        return " ".join(VARIABLE.sub("*", text.replace("\u200b", "")).split())

    pattern = ".*".join(re.escape(part.strip()) for part in plain(shown).split("…"))
    return re.fullmatch(pattern, plain(real)) is not None


def eventually(check: Callable[[], None]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return check()
        except Mismatch:
            if time.monotonic() > deadline:
                raise
        time.sleep(2)


class Example:
    def __init__(self, page: Path) -> None:
        self.page = page
        self.namespace = f"example-{page.stem.lower()}"
        # It must lie beside the original, which names its certificates by relative paths.
        self.kubeconfig = Path(os.environ["KUBECONFIG"]).with_stem(self.namespace)

    def run(self) -> None:
        opening = self.page.read_text(encoding="utf-8").partition("\n## ")[0]
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", opening, re.MULTILINE | re.DOTALL)
        blocks = [(language, text) for language, text in blocks if not text.startswith("hack/")]
        if not any(language in ("sh", "console") for language, _ in blocks):
            raise Mismatch("the page does not open with commands")

        shutil.copy(os.environ["KUBECONFIG"], self.kubeconfig)
        self.command(f"kubectl create namespace {self.namespace}")
        self.command(f"kubectl config set-context --current --namespace={self.namespace}")
        actions: dict[str, Callable[[str], None]] = {
            "yaml": self.write_file,
            "sh": self.command,
            "console": self.console,
            "text": lambda text: eventually(lambda: self.expect_message(text)),
        }
        for language, text in blocks:
            actions[language](text)

    def write_file(self, text: str) -> None:
        name = text.splitlines()[0].removeprefix("# ")
        Path(name).write_text(text.replace("/etc/sinks", os.path.abspath("sinks")), encoding="utf-8")
        if name == "sinks.yaml":
            time.sleep(3)  # A reader's daemon has its sinks from the start. Ours looks for them once a second.

    def console(self, text: str) -> None:
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            if "deploy explain" in command and "--watch" not in command:
                eventually(lambda: self.command(command, shown))
            else:
                self.command(command, shown)

    def command(self, script: str, shown: str = "") -> None:
        # Unlike subprocess's own time-out, this one also ends the script's children.
        result = subprocess.run(
            ["timeout", str(PATIENCE_SECONDS), "bash", "-e", "-o", "pipefail", "-c", script],
            env={**os.environ, "KUBECONFIG": str(self.kubeconfig)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        real = result.stdout.replace(self.namespace, "default")
        must_fail = any(line.startswith(("error: ", "Error: ", "[ERROR ")) for line in shown.splitlines())
        if (result.returncode != 0) != must_fail or (shown and not agrees(shown, real)):
            raise Mismatch(f"$ {script}\nexited with {result.returncode}, and printed:\n{real}\nThe page shows:\n{shown}")

    def expect_message(self, shown: str) -> None:
        # One message may tell several pieces of news.
        if not any(agrees(f"…{shown}…", message) for message in Chat.messages):
            raise Mismatch(f"the chat got {Chat.messages}\nThe page shows:\n{shown}")


def works(page: Path) -> bool:
    start = time.monotonic()
    try:
        Example(page).run()
    except Mismatch as mismatch:
        print(f"{page.name}: FAILED: {mismatch}", flush=True)
        return False
    print(f"{page.name}: passed in {time.monotonic() - start:.0f} s", flush=True)
    return True


def main() -> int:
    chat = HTTPServer(("127.0.0.1", 0), Chat)
    threading.Thread(target=chat.serve_forever, daemon=True).start()
    Path("sinks/shop").write_text(f"http://127.0.0.1:{chat.server_port}")

    pages = [Path(argument) for argument in sys.argv[1:]]
    with ThreadPoolExecutor(len(pages)) as pool:
        return 0 if all(list(pool.map(works, pages))) else 1


if __name__ == "__main__":
    sys.exit(main())
