"""Reads translation pairs, and keeps measuring sets out of them."""

import lzma
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .recipe import Recipe, Source

HAN_RUN = re.compile("[\u4e00-\u9fff]+")
UNSINGABLE = re.compile("[A-Za-z0-9０-９Ａ-Ｚａ-ｚ]")
HELD_BACK_ONE_IN = 100


@dataclass(frozen=True)
class Pair:
    english: str
    renderings: tuple[str, ...]
    """Han characters, with a space at each clause break."""


def read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return (lzma.decompress(data) if path.suffix == ".xz" else data).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8; save it as UTF-8") from error


def make_pair(english: str, renderings: list[str]) -> Pair:
    singable = (" ".join(HAN_RUN.findall(text)) for text in renderings if not UNSINGABLE.search(text))
    return Pair(english.strip(), tuple(dict.fromkeys(filter(None, singable))))


def read_songs(path: Path) -> Iterator[list[Pair]]:
    """Rows of `english|rendering|...`, with a blank row between songs."""
    song: list[Pair] = []
    for number, row in enumerate([*read_text(path).splitlines(), ""], 1):
        english, *renderings = row.split("|")
        if renderings:
            song.append(make_pair(english, renderings))
        elif english.strip():
            raise ValueError(f"{path}:{number}: no rendering; write the row as English|Mandarin")
        elif song:
            yield song
            song = []


def is_held_back(song: list[Pair]) -> bool:
    """Decided by the song's own text, so that adding files never moves a song across."""
    return zlib.crc32(song[0].english.encode()) % HELD_BACK_ONE_IN == 0


def read_folder(lyrics: Path) -> Iterator[list[Pair]]:
    return (song for path in sorted(lyrics.glob("*.txt*")) for song in read_songs(path))


def held_back(lyrics: Path) -> list[Pair]:
    return [pair for song in read_folder(lyrics) if is_held_back(song) for pair in song if pair.renderings]


def fingerprint(english: str) -> str:
    return " ".join(re.findall("[a-z]+", re.sub("['’]", "", english.lower())))


def read_file(path: Path, name: str, source: Source) -> Iterator[Pair]:
    if name == "lyrics":
        yield from (pair for song in read_songs(path) if not is_held_back(song) for pair in song)
    elif source.tag == "infill":
        yield from (make_pair("", [row]) for row in read_text(path).splitlines())
    else:
        for row in filter(None, read_text(path).splitlines()):
            _document, english, *renderings = row.split("\t")
            yield make_pair(english, renderings)


def read_sources(recipe: Recipe, corpus: Path, lyrics: Path, exclude: list[Path]) -> dict[str, list[Pair]]:
    measured = [row for path in exclude for row in read_text(path).splitlines()]
    measured += [pair.english for pair in held_back(lyrics)]
    # Shorter lines, such as "I love you", belong to the language and not to any one song.
    barred = {line for line in map(fingerprint, measured) if line.count(" ") >= 3}
    sources: dict[str, list[Pair]] = {}
    for name, source in recipe.sources.items():
        folder = lyrics if name == "lyrics" else corpus
        pairs = sources[name] = []
        for pattern in source.files:
            paths = sorted(folder.glob(pattern))
            if not paths:
                raise ValueError(f"no file in {folder} matches {pattern}, which source '{name}' asks for")
            for pair in (pair for path in paths for pair in read_file(path, name, source)):
                kept = tuple(
                    text for text in pair.renderings if source.shortest <= len(text) - text.count(" ") <= source.longest
                )
                if kept and not re.search("[0-9]", pair.english) and fingerprint(pair.english) not in barred:
                    pairs.append(Pair(pair.english, kept))
    return sources
