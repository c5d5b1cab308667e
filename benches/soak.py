"""Ten minutes of mixed traffic on loopback. It fails unless memory stays flat, and under 600 MB.

cargo build --release && python benches/soak.py
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress

import clients
import workloads

from cantabile_train import service

CLIENTS = 6
MOST_MEGABYTES = 600
# Of the second half's peak over the first's.
MOST_GROWTH = 1.1
SONG = (service.REPOSITORY / "examples/red-river-valley.abc").read_bytes()
OPTIONS: list[service.Json] = [
    {},
    {},
    {"preset": "strict"},
    {"rhyme": "AABB"},
    {"alternatives": 3, "gloss": True},
    {"beam": 32},
    {"beam": 0},
]


async def soak(server: service.Server, minutes: int, pause: float) -> tuple[Counter[int], list[int]]:
    songs, turns, chance = workloads.songs(640).lines, workloads.dialogue(640).lines, random.Random(0)
    statuses, end = Counter[int](), time.monotonic() + 60 * minutes

    def request() -> tuple[str, bytes]:
        count = chance.choice([1, 1, 2, 4, 8, 16, 48])
        lines, talk = chance.sample(songs, count), chance.sample(turns, count)
        choices = [
            ("/translate", json.dumps({**chance.choice(OPTIONS), "lines": lines}).encode()),
            ("/translate", json.dumps({"source": "zh", "context_window": chance.randrange(9), "lines": talk}).encode()),
            ("/score", json.dumps({"lines": [{**line, "translation": "月光照在河上"} for line in lines]}).encode()),
            ("/subtitles/translate", workloads.subtitles([turn["text"] for turn in talk], count)),
            (f"/songs/translate?format={chance.choice(['abc', 'mxl', 'ustx'])}&script=traditional", SONG),
        ]
        return chance.choices(choices, [4, 3, 1, 1, 1])[0]

    async def client() -> None:
        while time.monotonic() < end:
            # One request in twenty is given up at once.
            with suppress(TimeoutError):
                sent = clients.send_once(server.address, *request())
                statuses[await asyncio.wait_for(sent, 0.02 if chance.random() < 0.05 else None)] += 1
            await asyncio.sleep(chance.uniform(0, 2 * pause))

    running, peaks = asyncio.gather(*(client() for _ in range(CLIENTS))), []
    for _ in range(minutes):
        peaks.append(max([await asyncio.sleep(1, clients.megabytes(server.process.pid)) for _ in range(60)]))
    await running
    return statuses, peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--pause", type=float, default=0, help="a client's mean wait between requests, in seconds")
    args = parser.parse_args()
    with service.started(service.BINARY) as server:
        statuses, peaks = asyncio.run(soak(server, args.minutes, args.pause))
        lines = service.metric(server.address, "cantabile_lines_translated_total")
    print(f"{lines:.0f} lines; statuses {dict(statuses)}; the most MB resident in each minute: {peaks}")
    half = len(peaks) // 2
    sys.exit(set(statuses) != {200, 422} or max(peaks) > min(MOST_MEGABYTES, MOST_GROWTH * max(peaks[:half])))


if __name__ == "__main__":
    main()
