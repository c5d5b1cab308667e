"""BLEU and restored pronouns, measured on the real service."""

import random
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import sacrebleu

from .. import service
from ..corpus import read_blocks, read_text
from .corpus import HELD_BACK_CONTRASTS, WIDEST_WINDOW
from .pronouns import FORMS

TAG = re.compile("<([^>]*)>(?:_[A-Za-z]+)?")
HEADER = "| BLEU | chrF | pronouns | third person | he, she, they | contrasts |"
CLIENTS = 16


@dataclass(frozen=True)
class Turn:
    tagged: str
    reference: str
    context: list[str]


def pronouns_in(english: str) -> set[str]:
    return set(re.findall("[a-z]+", english.lower().replace("let's", "us")))


def recovered(turn: Turn, translation: str) -> list[tuple[str, bool]]:
    """Each dropped pronoun that the reference spells out, and whether the translation has that same form."""
    found = []
    for tag in TAG.findall(turn.tagged):
        forms = next((forms for chinese, forms in FORMS.items() if re.fullmatch(f"{chinese}(自己)?的?", tag)), "")
        if expected := pronouns_in(turn.reference).intersection(forms.split()):
            found.append((tag, not expected.isdisjoint(pronouns_in(translation))))
    return found


def scene_turns(scene: list[tuple[str, str]]) -> list[Turn]:
    spoken = [TAG.sub("", chinese) for chinese, _ in scene]
    return [Turn(*pair, spoken[max(0, at - WIDEST_WINDOW) : at]) for at, pair in enumerate(scene)]


def read_measuring_set(folder: Path, split: str) -> list[Turn]:
    sides = (read_text(folder / f"Movie_Subtitle_{split}.{side}").split("[doc]") for side in ("zh", "en"))
    scenes = (zip(*(text.strip().splitlines() for text in pair), strict=True) for pair in zip(*sides, strict=True))
    return [turn for scene in scenes for turn in scene_turns(list(scene))]


def read_contrasts(dialogue: Path) -> list[Turn]:
    return [
        scene_turns([(row[0], row[1]) for row in scene])[-1] for scene in read_blocks(dialogue / HELD_BACK_CONTRASTS)
    ]


def measure(address: str, turns: list[Turn], contrasts: list[Turn], context: Callable[[Turn], list[str]]) -> str:
    """A row under HEADER. A contrast's scene counts only if all its dropped pronouns are right."""

    def translate(turn: Turn) -> str:
        options = {"source": "zh", "context": context(turn)}
        return str(service.translate(address, [{"text": TAG.sub("", turn.tagged)}], options)[0]["translation"])

    with ThreadPoolExecutor(CLIENTS) as clients:
        english, contrasted = list(clients.map(translate, turns)), list(clients.map(translate, contrasts))
    found = [each for pair in zip(turns, english, strict=True) for each in recovered(*pair)]
    scenes = filter(None, (recovered(*pair) for pair in zip(contrasts, contrasted, strict=True)))
    references = [[turn.reference for turn in turns]]
    shares = (
        fmean(is_right for _, is_right in found),
        fmean(is_right for tag, is_right in found if tag[0] in "他她它"),
        fmean(is_right for tag, is_right in found if re.match("[他她]|它们", tag)),
        fmean(all(is_right for _, is_right in scene) for scene in scenes),
    )
    scores = (f"{score(english, references).score:.1f}" for score in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf))
    return f"| {' | '.join([*scores, *(f'{share:.3f}' for share in shares)])} |"


def evaluate(address: str, data: Path, split: str, dialogue: Path) -> str:
    turns, contrasts = read_measuring_set(data, split), read_contrasts(dialogue)

    def shuffled(turn: Turn) -> list[str]:
        return random.Random(repr(turn)).choice(turns).context

    contexts = {"the turns before": lambda turn: turn.context, "none": lambda _: [], "shuffled": shuffled}
    rows = (f"| {name} {measure(address, turns, contrasts, context)}" for name, context in contexts.items())
    return "\n".join([f"| context {HEADER}", "|---" * 7 + "|", *rows])
