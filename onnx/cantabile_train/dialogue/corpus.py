"""Chinese turns with their English, and the turns before them."""

import random
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from ..corpus import HAN_RUN, Block, barred, fingerprint, is_held_back, matching, read_blocks, read_table, sentences
from ..recipe import Recipe
from ..task import Folders

HELD_BACK_CONTRASTS = "held-back-contrasts.txt.xz"
CONTRASTS = "contrast.txt.xz"
WIDEST_WINDOW = 8
DROPPED = re.compile("<[^>]*>")
# The service puts these in place of numbers and Latin names, and puts the originals back in the English.
NUMBER_MARKS, NAME_MARKS = "\ue000\ue001\ue002\ue003", "\ue004\ue005\ue006\ue007"
LITERAL = re.compile(r"[A-Za-z0-9]+(?:[.,:/'-][A-Za-z0-9]+| [A-Za-z]+)*%?")
# The corpus has so many of these names that some can be spared to teach the marks.
STOCK_NAMES = {"汤姆": "Tom", "玛丽": "Mary"}
SUBJECT = re.compile("[他她它]们?+(?![的人自])")
# Not a possessive, as in 我妈, nor a short set phrase, as 你好.
SPEAKER = re.compile("[我你]们?+(?![的人自和跟俩这那家爸妈哥姐弟妹爷奶老儿女])(?=[\u3400-\u9fff]{4})")
DROP_SHARE = 0.4


@dataclass(frozen=True)
class Turn:
    chinese: str
    english: str
    context: tuple[str, ...] = ()
    """The nearest first."""


def marked(chinese: str, english: str | None = None) -> tuple[str, str] | None:
    """Both with marks for their literals, or None if the English does not keep one of them."""
    numbers, names = iter(NUMBER_MARKS), iter(NAME_MARKS)
    chinese = unicodedata.normalize("NFKC", chinese)
    for literal in LITERAL.findall(chinese):
        mark = next(numbers if literal[0].isdigit() else names, "")
        chinese = chinese.replace(literal, mark, 1)
        if english is not None:
            english, found = re.subn(rf"(?<![A-Za-z0-9]){re.escape(literal)}(?![A-Za-z0-9])", mark, english, count=1)
            if not (mark and found):
                return None
    return chinese, english or ""


def as_turns(scene: list[tuple[str, str]]) -> Iterator[Turn]:
    context: tuple[str, ...] = ()
    for chinese, english in scene:
        spoken = DROPPED.sub("", chinese)
        if pair := marked(spoken, english):
            yield Turn(*pair, context)
        context = ((pair or marked(spoken) or ("",))[0], *context)[:WIDEST_WINDOW]


def scene_turns(scenes: Iterator[Block]) -> list[Turn]:
    return [turn for scene in scenes for turn in as_turns([(row[0], row[1]) for row in scene])]


def read_scenes(folder: Path, held: bool) -> list[Turn]:
    paths = (path for path in sorted(folder.glob("*.txt*")) if path.name not in (CONTRASTS, HELD_BACK_CONTRASTS))
    return scene_turns(scene for path in paths for scene in read_blocks(path) if is_held_back(scene) == held)


def without_subjects(turns: list[Turn], chance: random.Random) -> Iterator[Turn]:
    """Drops some subjects that the last turn gives away. A lone sentence borrows an earlier one with its subject."""
    last_with: dict[str, list[str]] = {}
    for turn in turns:
        subject = found[0] if (found := SUBJECT.match(turn.chinese)) else None
        context = turn.context
        if subject and not context:
            earlier = last_with.setdefault(subject, [])
            context = (chance.choice(earlier),) if earlier else ()
            earlier.append(turn.chinese)
        if subject and context and SUBJECT.findall(context[0])[-1:] == [subject] and chance.random() < DROP_SHARE:
            yield Turn(turn.chinese.removeprefix(subject), turn.english, context)
        else:
            yield turn


def without_speakers(turns: Iterator[Turn], chance: random.Random) -> Iterator[Turn]:
    """Drops some subjects 我 and 你. The scenes mostly drop 他 and 她, which would make "he" the first guess."""
    for turn in turns:
        speaker = SPEAKER.match(turn.chinese)
        if speaker and not SUBJECT.search("".join(turn.context[:1])) and chance.random() < DROP_SHARE:
            yield Turn(turn.chinese.removeprefix(speaker[0]), turn.english, turn.context)
        else:
            yield turn


def read_documents(path: Path) -> Iterator[Turn]:
    chance, turns = random.Random(0), list[Turn]()
    for document, rows in groupby(read_table(path), key=lambda row: row[0]):
        scenes = []
        for _, english, chinese, *_ in rows:
            for name, latin in STOCK_NAMES.items():
                chinese = chinese.replace(name, latin) if name in chinese and chance.random() < 0.4 else chinese
            scenes.append(sentences(english, chinese))
        for scene in [list(chain(*scenes))] if document else scenes:
            turns += as_turns(scene)
    return without_subjects(turns, chance)


def read_file(path: Path, name: str) -> Iterator[Turn]:
    if name == "lyrics":
        rows = (row for song in read_blocks(path) if not is_held_back(song) for row in song)
        yield from (Turn(chinese, english) for english, *renderings in rows for chinese in renderings[:2])
    elif name == "contrasts":
        yield from (turn for turn in scene_turns(read_blocks(path)) if turn.context)
    elif name != "dialogue":
        yield from read_documents(path)
    elif path.name not in (CONTRASTS, HELD_BACK_CONTRASTS):
        turns = scene_turns(scene for scene in read_blocks(path) if not is_held_back(scene))
        yield from without_speakers(without_subjects(turns, random.Random(0)), random.Random(0))


def read_sources(recipe: Recipe, folders: Folders) -> dict[str, list[Turn]]:
    contrasts = [row[0] for path in folders.dialogue.glob(HELD_BACK_CONTRASTS) for s in read_blocks(path) for row in s]
    measured = barred(folders.exclude, [*contrasts, *(t.chinese for t in read_scenes(folders.dialogue, held=True))])
    return {
        name: [
            turn
            for path in matching(folders.of(name), source.files)
            for turn in read_file(path, name)
            if source.admits(sum(map(len, HAN_RUN.findall(turn.chinese))))
            and measured.isdisjoint((fingerprint(turn.chinese), fingerprint(turn.english)))
        ]
        for name, source in recipe.sources.items()
    }
