"""English lines with their singable Mandarin."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..corpus import HAN_RUN, barred, fingerprint, is_held_back, matching, read_blocks, read_table, read_text, sentences
from ..dialogue.corpus import CONTRASTS, DROPPED, HELD_BACK_CONTRASTS
from ..recipe import Recipe, Source
from ..task import Folders

UNSINGABLE = re.compile("[A-Za-z0-9０-９Ａ-Ｚａ-ｚ]")


@dataclass(frozen=True)
class Pair:
    english: str
    renderings: tuple[str, ...]
    """Han characters, with a space at each clause break."""


def make_pair(english: str, *renderings: str) -> Pair:
    singable = (" ".join(HAN_RUN.findall(text)) for text in renderings if not UNSINGABLE.search(text))
    return Pair(english.strip(), tuple(dict.fromkeys(filter(None, singable))))


def read_lyrics(path: Path, held: bool) -> Iterator[Pair]:
    pairs = (make_pair(*row) for song in read_blocks(path) if is_held_back(song) == held for row in song)
    return (pair for pair in pairs if pair.renderings)


def read_folder(lyrics: Path, held: bool) -> list[Pair]:
    return [pair for path in sorted(lyrics.glob("*.txt*")) for pair in read_lyrics(path, held)]


def read_dialogue(path: Path) -> Iterator[Pair]:
    """A turn's renderings are its Chinese without the dropped pronouns, and with them."""
    scenes = [] if path.name in (CONTRASTS, HELD_BACK_CONTRASTS) else read_blocks(path)
    for chinese, english, *_ in (row for scene in scenes if not is_held_back(scene) for row in scene):
        yield make_pair(english, DROPPED.sub("", chinese), re.sub("<它>|[<>]", "", chinese))


def read_file(path: Path, name: str, source: Source) -> Iterator[Pair]:
    if name == "lyrics":
        return read_lyrics(path, held=False)
    if name == "dialogue":
        return read_dialogue(path)
    if source.tag == "infill":
        return (make_pair("", row) for row in read_text(path).splitlines())
    return (make_pair(english, chinese) for row in read_table(path) for chinese, english in sentences(*row[1:3]))


def read_sources(recipe: Recipe, folders: Folders) -> dict[str, list[Pair]]:
    measured = barred(folders.exclude, (pair.english for pair in read_folder(folders.lyrics, held=True)))
    sources: dict[str, list[Pair]] = {}
    for name, source in recipe.sources.items():
        pairs = sources[name] = []
        for path in matching(folders.of(name), source.files):
            for pair in read_file(path, name, source):
                kept = tuple(text for text in pair.renderings if source.admits(len(text) - text.count(" ")))
                if kept and not re.search("[0-9]", pair.english) and fingerprint(pair.english) not in measured:
                    pairs.append(Pair(pair.english, kept))
    return sources
