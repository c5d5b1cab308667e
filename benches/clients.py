"""Many HTTP clients in one thread, light enough to leave the cores to the service."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles


@dataclass(frozen=True)
class Timing:
    seconds: float
    latencies: list[float]

    def milliseconds(self, percentile: int) -> float:
        return 1000 * quantiles(self.latencies, n=100, method="inclusive")[percentile - 1]


@dataclass(frozen=True)
class Connection:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @staticmethod
    async def to(address: str) -> "Connection":
        host, port = address.split(":")
        return Connection(*await asyncio.open_connection(host, port))

    async def send(self, path: str, body: bytes | None = None) -> int:
        """The answer's status, once all of the answer has come."""
        head = (
            f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: test\r\nContent-Length: {len(body or b'')}"
        )
        self.writer.write(f"{head}\r\n\r\n".encode() + (body or b""))
        answer = await self.reader.readuntil(b"\r\n\r\n")
        await self.reader.readexactly(int(re.findall(rb"content-length: (\d+)", answer)[0]))
        return int(answer[9:12])


async def send_once(address: str, path: str, body: bytes | None = None) -> int:
    connection = await Connection.to(address)
    try:
        return await connection.send(path, body)
    finally:
        connection.writer.close()


def translate_all(address: str, bodies: list[bytes], clients: int) -> Timing:
    """Each client sends its next request as soon as its last is answered."""
    unsent, latencies = iter(bodies), list[float]()

    async def client() -> None:
        connection = await Connection.to(address)
        for body in unsent:
            started = time.perf_counter()
            if (status := await connection.send("/translate", body)) != 200:
                raise ValueError(f"/translate answered {status}")
            latencies.append(time.perf_counter() - started)
        connection.writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    started = time.perf_counter()
    asyncio.run(together())
    return Timing(time.perf_counter() - started, latencies)


def milliseconds(work: Callable[[], object], rounds: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - started)

    return median(once() for _ in range(rounds))


def megabytes(process: int, figure: str = "VmRSS") -> int:
    """Resident memory on Linux. `VmHWM` is its peak."""
    return int(re.findall(rf"{figure}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) * 1024 // 10**6
