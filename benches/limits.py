"""Passes each default limit by as much as a body can, under a cap on memory, and fails unless each gets 413 quickly.

cargo build --release && python benches/limits.py
"""

import asyncio
import io
import json
import resource
import sys
import time
import zipfile
from collections import Counter

import clients

from cantabile_train import service
from cantabile_train.service import Json

CAP_BYTES = 1 << 30
SLOWEST_SECONDS = 1.0
AT_ONCE = 24
NOTE = {"pitches": [60], "durations": [1]}


def asking(*lines: Json, **options: object) -> tuple[str, bytes]:
    request = {"lines": lines or [{"text": "a"}], **options}
    return "/translate", json.dumps(request, separators=(",", ":"), ensure_ascii=False).encode()


def bomb() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.musicxml", b"<score-partwise>" + b" " * (200 << 20))
    return packed.getvalue()


def cases() -> dict[str, tuple[str, bytes]]:
    return {
        "body_bytes": ("/translate", b" " * (64 << 20)),
        "unzipped_bytes": ("/songs/read", bomb()),
        "lines": asking(*[{"text": ""}] * 1_350_000),
        "file_lines": ("/songs/read", b"X:1\nK:C\n" + b"CDEF|z4|z4|\nw:a b c d.\n" * 20_000),
        "file_notes": ("/songs/read", b"X:1\nK:C\n" + b"C" * 16_000_000 + b"\nw:a\n"),
        "cues": ("/subtitles/translate", "00:00:01,000 --> 00:00:02,000\n好\n\n".encode() * 450_000),
        "line_characters": asking({"text": "好" * 5_000_000}, source="zh"),
        "line_syllables": asking({"text": "a", "melody": [NOTE] * 450_000}),
        "line_notes": asking({"text": "a", "melody": [{"pitches": [1] * 4_000_000, "durations": [1] * 4_000_000}]}),
        "beam": asking(beam=10**9),
        "alternatives": asking(alternatives=10_000),
        "glossary_terms": asking(glossary={f"w{number}": "好" for number in range(1_000_000)}),
        "context_window": asking(source="zh", context=[""] * 5_000_000, context_window=5_000_000),
    }


async def all_at_once(address: str, case: tuple[str, bytes]) -> Counter[int]:
    return Counter(await asyncio.gather(*(clients.send_once(address, *case) for _ in range(AT_ONCE))))


def main() -> None:
    has_failed = False
    print(f"| limit | body, MB | status | ms | {AT_ONCE} at once | peak MB |\n" + "|---" * 6 + "|")
    for name, case in cases().items():
        with service.started(service.BINARY) as server:
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
            started = time.perf_counter()
            status = asyncio.run(clients.send_once(server.address, *case))
            seconds = time.perf_counter() - started
            statuses = asyncio.run(all_at_once(server.address, case))
            service.translate(server.address, [{"text": "Still here"}], {})
            peak = clients.megabytes(server.process.pid, "VmHWM")
        print(
            f"| {name} | {len(case[1]) / 1e6:.1f} | {status} | {1000 * seconds:.0f} | {dict(statuses)} | {peak} |",
            flush=True,
        )
        has_failed |= status != 413 or seconds > SLOWEST_SECONDS or not set(statuses) <= {413, 429}
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
