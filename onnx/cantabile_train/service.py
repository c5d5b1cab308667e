"""Starts and calls the real service, for measurements."""

import http.client
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = REPOSITORY / "target/release/cantabile"


def call(address: str, path: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
    connection = http.client.HTTPConnection(address, timeout=300)
    try:
        connection.request("GET" if body is None else "POST", path, body, {"Content-Type": content_type})
        response = connection.getresponse()
        answer = response.read()
    finally:
        connection.close()
    if response.status != 200:
        raise ValueError(f"{path} answered {response.status}: {answer.decode()[:300]}")
    return answer


def translate(address: str, lines: list[Json], options: Json) -> list[Json]:
    answer: Json = json.loads(call(address, "/translate", json.dumps({**options, "lines": lines}).encode()))
    return list(answer["lines"])


def metric(address: str, series: str) -> float:
    rows = (row.rpartition(" ") for row in call(address, "/metrics").decode().splitlines())
    return sum(float(value) for name, _, value in rows if series in (name, name.partition("{")[0]))


@dataclass(frozen=True)
class Server:
    address: str
    process: "subprocess.Popen[bytes]"


@contextmanager
def running(binary: Path, *flags: str) -> Iterator[str]:
    """Yields the address of a server on a free loopback port, which takes a whole measuring set in one request."""
    with started(binary, *flags, CANTABILE_LIMITS_LINES="2048") as server:
        yield server.address


@contextmanager
def started(binary: Path, *flags: str, listen: str = "127.0.0.1:0", **settings: str) -> Iterator[Server]:
    with tempfile.NamedTemporaryFile() as log:
        command = [str(binary), "serve", "--listen", listen, *flags]
        # The address is read from the log.
        variables = {**os.environ, "CANTABILE_LOG_LEVEL": "info", **settings}
        with subprocess.Popen(command, stderr=log, env=variables) as server:
            try:
                while not (found := re.search(r"listening on http://(\S+)\s", Path(log.name).read_text())):
                    if server.poll() is not None:
                        raise ValueError(f"the server did not start: {Path(log.name).read_text()}")
                    time.sleep(0.01)
                yield Server(found[1], server)
            finally:
                server.terminate()


def random_melody(syllables: int, chance: random.Random) -> list[Json]:
    """A walk by small intervals, with a melisma on one syllable in eight and a rest before one in sixteen."""
    pitch, melody = 64, []
    for _ in range(syllables):
        pitches = []
        for _ in range(2 if chance.random() < 1 / 8 else 1):
            pitch = min(76, max(55, pitch + chance.choice([-4, -3, -2, -2, -1, 0, 0, 0, 1, 2, 2, 3, 5])))
            pitches.append(pitch)
        melody.append(
            {"pitches": pitches, "durations": [1] * len(pitches), "rest_before": int(chance.random() < 1 / 16)}
        )
    return melody
