"""Offers ten times what the service can do, on loopback, and fails unless it copes.

cargo build --release && python benches/overload.py
"""

import asyncio
import os
import sys
import time
from collections import Counter

import clients
import workloads

from cantabile_train import service

TIMES_CAPACITY = 10
SECONDS = 25
# The queue fills in this time, and the count starts after it.
FILLING = 3
# The peak is timed over this many passes of the lines, since one takes under a second.
PASSES = 8


async def flood(address: str, bodies: list[bytes], requests_a_second: float) -> tuple[Counter[int], float, list[float]]:
    """The statuses, the lines translated a second, and the times that /health took."""
    sent, probes, started = [], [], time.perf_counter()

    async def probe() -> None:
        while True:
            before = time.perf_counter()
            if await clients.send_once(address, "/health") != 200:
                sys.exit("/health failed")
            probes.append(time.perf_counter() - before)
            await asyncio.sleep(0.05)

    async def searched_by(second: float) -> float:
        await asyncio.sleep(second)
        return await asyncio.to_thread(service.metric, address, "cantabile_batch_size_lines_sum")

    prober, counts = asyncio.create_task(probe()), asyncio.gather(searched_by(FILLING), searched_by(SECONDS))
    for number in range(int(SECONDS * requests_a_second)):
        await asyncio.sleep(started + number / requests_a_second - time.perf_counter())
        sent.append(asyncio.create_task(clients.send_once(address, "/translate", bodies[number % len(bodies)])))
    statuses, (first, last) = Counter(await asyncio.gather(*sent)), await counts
    prober.cancel()
    return statuses, (last - first) / (SECONDS - FILLING), probes


def main() -> None:
    bodies = workloads.songs(640).bodies()
    with service.started(service.BINARY) as server:
        fastest = min(clients.translate_all(server.address, bodies * PASSES, count).seconds for count in (8, 32))
        peak = service.metric(server.address, "cantabile_batch_size_lines_sum") / 2 / fastest
        rate, before = TIMES_CAPACITY * len(bodies) * PASSES / fastest, time.process_time()
        statuses, kept, probes = asyncio.run(flood(server.address, bodies, rate))
        # Making the flood takes processor time that the service cannot then have.
        taken = (time.process_time() - before) / SECONDS / len(os.sched_getaffinity(0))
    print(f"{rate:.0f} requests a second for {SECONDS} s got {dict(statuses)}")
    print(f"{kept:.0f} lines a second, {kept / peak:.0%} of the peak, while this script took {taken:.0%} of the cores")
    print(f"/health took at most {1000 * max(probes):.0f} ms")
    sys.exit(set(statuses) != {200, 429} or kept < 0.9 * peak or max(probes) > 0.1)


if __name__ == "__main__":
    main()
