"""English as the dialogue model writes it. docs/models.md explains the marks that pieces carry."""

import re
import string
from collections.abc import Iterable
from itertools import accumulate

from ..examples import Target
from ..vocabulary import RESERVED, WORD_SCORE, Pieces, Speller, Weighted, tally, words_and_pieces
from .corpus import NAME_MARKS, NUMBER_MARKS

END = "</s>"
SIGNS = {",": ",", ":": ":", ";": ";", "-": "-⁀", "'s": "'s", "'": "'", ".": ".⇧", "?": "?⇧", "!": "!⇧"}
SIGNS |= {"...": "...", "“": '▁"⁀', "”": '"', **{mark: f"▁{mark}" for mark in NUMBER_MARKS + NAME_MARKS}}
UNIT = re.compile(r"(?:Mrs?|Ms|Dr|[ap]\.m)\.|[A-Za-z]+(?:'(?!s\b)[a-z]+)?|'s\b|\.\.\.|\S")
# These keep their 's in one token. After other words it is a token of its own.
CONTRACTED = re.compile("it|he|she|that|what|there|who|let|here|where|how", re.IGNORECASE)
TIDYING = [("[’‘]", "'"), ("…|\\.{3,}", "..."), (r" *(--+|—|–| - ) *", ", "), (r'(^| )"', r"\1“"), ('"', "”")]
TIDYING += [(r"in'\B", "ing"), (r"([?!])[?!]+", r"\1")]


def units(english: str) -> list[str]:
    """Words and signs."""
    for old, new in TIDYING:
        english = re.sub(old, new, english)
    found: list[str] = []
    for unit in UNIT.findall(english):
        if unit == "'s" and found and CONTRACTED.fullmatch(found[-1]):
            found[-1] += unit
        else:
            found.append(unit)
    return found


def in_usual_case(line: list[str], proper: set[str]) -> list[str]:
    """A word that has its capital only for starting a sentence loses it. The service puts it back."""
    starts = [True]
    for unit in line:
        starts.append(unit in ".?!" or (starts[-1] and unit in "“”"))
    return [
        unit.lower() if start and unit not in proper and unit[1:] == unit[1:].lower() else unit
        for unit, start in zip(line, starts, strict=False)
    ]


def choose_targets(lines: Weighted, pretrained: Pieces, words: int, pieces: int, wanted: Iterable[str]) -> list[str]:
    """`wanted` are further pieces to hold."""
    cut = [(units(line), weight) for line, weight in lines]
    inner = tally((u, 1) for line, _ in cut for u, before in zip(line[1:], line, strict=False) if before not in ".?!“")
    proper = {word for word, count in inner.items() if count > inner.get(word.lower(), 0)}
    counts = tally((unit, weight) for line, weight in cut for unit in in_usual_case(line, proper))
    ranked = [word for word in counts if word[0] in string.ascii_letters]
    spellable = [(piece, score) for piece, score in pretrained if re.fullmatch("▁?[A-Za-z]*|'", piece)]
    chosen = words_and_pieces(ranked, spellable, words, pieces, f"{string.ascii_letters}▁")
    return list(dict.fromkeys([*RESERVED, END, *SIGNS.values(), *(piece for piece, _ in chosen), *wanted]))


class Writer:
    """Turns English into a vocabulary's tokens."""

    def __init__(self, targets: list[str]) -> None:
        self.ids = {piece: index for index, piece in enumerate(targets)}
        # The fewest pieces, and of those the commonest.
        self.speller = Speller.of([(p, WORD_SCORE - at / len(targets)) for p, at in self.ids.items() if p[0] != "<"])
        # The list is in order of frequency, so the earlier of two forms is the usual one.
        self.proper = {p[1:] for p, at in self.ids.items() if p[0] == "▁" and at < self.ids.get(p.lower(), at + 1)}
        self.known: dict[str, list[int] | None] = {unit: [self.ids[piece]] for unit, piece in SIGNS.items()}

    def spell(self, text: str) -> list[int] | None:
        (pieces,) = self.speller.spell([text])
        return None if "<unk>" in pieces else [self.ids[piece] for piece in pieces]

    def word(self, unit: str) -> list[int] | None:
        if unit not in self.known:
            self.known[unit] = self.spell(f"▁{unit}") if unit[0].isalpha() else None
        return self.known[unit]

    def target(self, english: str) -> Target | None:
        words = [self.word(unit) for unit in in_usual_case(units(english), self.proper)]
        spelled = [word for word in words if word]
        if not words or len(spelled) < len(words):
            return None
        return Target([*(token for word in spelled for token in word), self.ids[END]], [*accumulate(map(len, spelled))])
