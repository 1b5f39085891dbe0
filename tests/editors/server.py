"""A program that speaks as debug adapters and language servers both do: JSON, after a Content-Length."""

import json
import queue
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

PATIENCE = 120


class Server:
    def __init__(self, words: list[Any], folder: Path, environment: dict[str, Any]) -> None:
        self.process = subprocess.Popen(
            words, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.arrived: queue.Queue[Any] = queue.Queue()
        self.unclaimed: list[Any] = []
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self) -> None:
        with self.process.stdout as stream:
            while header := stream.readline():
                length = int(header.removeprefix(b"Content-Length: "))
                stream.readline()
                self.arrived.put(json.loads(stream.read(length)))
        self.arrived.put(None)

    def send(self, message: Any) -> None:
        body = json.dumps(message, default=str).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, fits: Callable[[Any], bool]) -> Any:
        """The first such message that no earlier call has taken."""
        while not any(map(fits, self.unclaimed)):
            try:
                message = self.arrived.get(timeout=PATIENCE)
            except queue.Empty:
                message = None
            assert message is not None, f"No such message came. The last were: {self.unclaimed[-12:]}"
            self.unclaimed.append(message)
        return self.unclaimed.pop(list(map(fits, self.unclaimed)).index(True))

    def close(self) -> int:
        self.process.stdin.close()
        return self.process.wait(PATIENCE)
