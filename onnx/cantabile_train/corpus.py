"""Reads the files of training text, and tells what must be kept out of training."""

import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

HAN_RUN = re.compile("[\u4e00-\u9fff]+")
CHINESE_SENTENCE = re.compile("[^。？！?!]+[。？！?!]*")
ENGLISH_BREAK = re.compile(r"(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)(?<!\.\.)(?<=[.?!]) +(?=[A-Z])")
HELD_BACK_ONE_IN = 100
# Shorter lines, such as "I love you", belong to the language and not to any one measuring set.
FEWEST_WORDS = 4
FEWEST_CHARACTERS = 7

Block = list[list[str]]
"""A song or a scene: rows of cells."""


def read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return (lzma.decompress(data) if path.suffix == ".xz" else data).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8; save it as UTF-8") from error


def read_blocks(path: Path) -> Iterator[Block]:
    """Rows of `text|translation|...`, with a blank row between blocks."""
    block: Block = []
    for number, row in enumerate([*read_text(path).splitlines(), ""], 1):
        if "|" in row:
            block.append([cell.strip() for cell in row.split("|")])
        elif row.strip():
            raise ValueError(f"{path}:{number}: no translation; write the row as text|translation")
        elif block:
            yield block
            block = []


def read_table(path: Path) -> Iterator[list[str]]:
    """Rows of document, English and Chinese."""
    return (row.split("\t") for row in read_text(path).splitlines() if row)


def sentences(english: str, chinese: str) -> list[tuple[str, str]]:
    """Pairs of Chinese and English: one for each sentence, if both sides have as many."""
    ours, theirs = CHINESE_SENTENCE.findall(chinese), ENGLISH_BREAK.split(english)
    return list(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else [(chinese, english)]


def is_held_back(block: Block) -> bool:
    """Decided by the block's own text, so that adding files never moves a block across."""
    return zlib.crc32(block[0][0].encode()) % HELD_BACK_ONE_IN == 0


def matching(folder: Path, patterns: list[str]) -> Iterator[Path]:
    for pattern in patterns:
        paths = sorted(folder.glob(pattern))
        if not paths:
            raise ValueError(f"no file in {folder} matches {pattern}, which the recipe asks for")
        yield from paths


def fingerprint(line: str) -> str:
    """What is left of a line without its case, punctuation and marked pronouns. It is empty for a short line."""
    if characters := "".join(HAN_RUN.findall(re.sub("<[^>]*>", "", line))):
        return characters if len(characters) >= FEWEST_CHARACTERS else ""
    words = re.findall("[a-z]+", re.sub("['’]", "", line.lower()))
    return " ".join(words) if len(words) >= FEWEST_WORDS else ""


def barred(files: list[Path], lines: Iterable[str]) -> set[str]:
    measured = [*lines, *(row for path in files for row in read_text(path).splitlines())]
    return set(filter(None, map(fingerprint, measured)))
