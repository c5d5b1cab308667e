"""Times each feature on a small and a large input, over HTTP and from the command line.

cargo build --release && python benches/features.py
"""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import clients
import song_files
import workloads
from clients import milliseconds

from cantabile_train import service

OPTIONS: dict[str, service.Json] = {
    "the default": {},
    "`strict`": {"preset": "strict"},
    "`rhyme: AABB`": {"rhyme": "AABB"},
    "`alternatives: 3`": {"alternatives": 3},
    "`gloss`": {"gloss": True},
}


def main() -> None:
    lines, turns = workloads.songs(200).lines, [line["text"] for line in workloads.dialogue(1000).lines]
    with service.started(service.BINARY) as server:

        def row(name: str, path: str, options: service.Json, lines: list[service.Json]) -> None:
            bodies = (json.dumps({**options, "lines": lines[:count]}).encode() for count in (4, 200))
            small, large = (partial(service.call, server.address, path, body) for body in bodies)
            print(f"| {name} | {milliseconds(small, 3):,.0f} | {milliseconds(large, 1):,.0f} |")

        print("| ms | 4 lines | 200 lines |\n|---|---|---|")
        for name, options in OPTIONS.items():
            row(name, "/translate", options, lines)
        row("`/score`", "/score", {}, [{**line, "translation": "月光照在安静的河上"} for line in lines])
        row("dialogue", "/translate", {"source": "zh"}, [{"text": turn} for turn in turns])

    print("\n| cues | ms | peak MB |\n|---|---|---|")
    with service.started(service.BINARY) as server:
        for cues in (250, 500, 1000, 2000):
            call = partial(service.call, server.address, "/subtitles/translate", workloads.subtitles(turns, cues))
            print(f"| {cues:,} | {milliseconds(call, 1):,.0f} | {clients.megabytes(server.process.pid, 'VmHWM')} |")

    print("\n| `cantabile translate` | ms |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        files = {"40 lines.abc": song_files.abc(song_files.song(40)), "40 cues.srt": workloads.subtitles(turns, 40)}
        for name, content in files.items():
            (Path(folder) / name).write_bytes(content)
            command = [str(service.BINARY), "translate", name, "-o", f"new {name}"]
            run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
            print(f"| {name} | {milliseconds(run, 3):,.0f} |")


if __name__ == "__main__":
    main()
