"""What reading and writing a score cost beside its translation, over HTTP, at a usual size and at ten times that.

cargo build --release && python benches/song_files.py

Each score has one sung part of distinct held-back lyric lines. The MusicXML has a piano part too, as real scores do.
"""

import argparse
import io
import json
import random
import struct
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from clients import milliseconds

from cantabile_train import service
from cantabile_train.song.corpus import read_folder
from cantabile_train.task import Folders

USUAL_LINES = 40
SCALE = dict(zip("CDEFGAB", (60, 62, 64, 65, 67, 69, 71), strict=True))

Lines = list[list[tuple[str, str]]]


def musicxml(lines: Lines) -> bytes:
    def note(step: str, before: str = "", after: str = "") -> str:
        pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>"
        return f"<note>{before}{pitch}<duration>1</duration><voice>1</voice><type>quarter</type>{after}</note>\n"

    def part(name: str, write: Callable[[str, str], str]) -> str:
        rest = "<note><rest/><duration>4</duration></note>"
        bars = (f"<measure>{''.join(write(*sung) for sung in line)}{rest}</measure>" for line in lines)
        return f'<part id="{name}">{"".join(bars)}</part>'

    voice = part("Voice", lambda word, step: note(step, after=f"<lyric><text>{escape(word)}</text></lyric>"))
    piano = part("Piano", lambda _, step: note(step) + note("G", before="<chord/>") * 5)
    return f"<score-partwise>{voice}{piano}</score-partwise>".encode()


def midi(lines: Lines) -> bytes:
    track = b""
    for line in lines:
        for index, (word, step) in enumerate(line):
            text, key = (word + (" " if index + 1 < len(line) else "\r")).encode(), SCALE[step]
            track += bytes([0, 0xFF, 5, len(text), *text, 0, 0x90, key, 90, 96, 0x80, key, 0])
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 96, b"MTrk", len(track) + 4) + track + b"\0\xff\x2f\0"


def abc(lines: Lines) -> bytes:
    rows = (f"{''.join(step for _, step in line)} z4|\nw: {' '.join(word for word, _ in line)}\n" for line in lines)
    return f"X:1\nL:1/4\nK:C\n{''.join(rows)}".encode()


def ultrastar(lines: Lines) -> bytes:
    rows = (
        "".join(f": {100 * number + 4 * at} 4 {SCALE[step] - 60} {word} \n" for at, (word, step) in enumerate(line))
        for number, line in enumerate(lines)
    )
    return "#BPM:120\n{}E\n".format("- 0\n".join(rows)).encode()


def mxl(lines: Lines) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.musicxml", musicxml(lines))
    return packed.getvalue()


def ustx(lines: Lines) -> bytes:
    notes = (
        f"  - position: {480 * (30 * number + at)}\n    duration: 480\n    tone: {SCALE[step]}\n"
        f"    lyric: {json.dumps(word)}\n    vibrato: {{length: 0, period: 175, depth: 25, in: 10, out: 10}}\n"
        for number, line in enumerate(lines)
        for at, (word, step) in enumerate(line)
    )
    return f"voice_parts:\n- notes:\n{''.join(notes)}".encode()


def song(lines: int) -> Lines:
    chance, pairs = random.Random(0), read_folder(Folders.lyrics, held=True)[:lines]
    return [[(word, chance.choice(list(SCALE))) for word in pair.english.replace("-", " ").split()] for pair in pairs]


def measure(address: str, file: bytes) -> tuple[float, float]:
    """Reading and writing alone, through /songs/write; and the whole translation."""
    verse = json.loads(service.call(address, "/songs/read", file))["parts"][0]["verses"][0]
    words = json.dumps(["月" * len(line["melody"]) for line in verse["lines"]]).encode()
    field = b'--cut\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
    form = field % (b"file", file) + field % (b"lines", words) + b"--cut--\r\n"
    write = partial(service.call, address, "/songs/write", form, "multipart/form-data; boundary=cut")
    return milliseconds(write, 9), milliseconds(partial(service.call, address, "/songs/translate", file), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=service.BINARY)
    print("| format | lines | size, kB | read and write, ms | translate, ms | share |\n|---|---|---|---|---|---|")
    with service.running(parser.parse_args().binary) as address:
        usual, large = song(USUAL_LINES), song(10 * USUAL_LINES)
        files = [
            (make.__name__, len(lines), make(lines))
            for make in (musicxml, mxl, midi, abc, ultrastar, ustx)
            for lines in (usual, large)
        ]
        for name, count, file in files:
            alone, whole = measure(address, file)
            print(f"| {name} | {count} | {len(file) / 1000:.0f} | {alone:.1f} | {whole:.0f} | {alone / whole:.1%} |")


if __name__ == "__main__":
    main()
