"""The lines that the benchmarks send: held-back text, which neither model trained on."""

import json
import random
from dataclasses import dataclass
from itertools import chain

from cantabile_train import service
from cantabile_train.dialogue.corpus import read_scenes
from cantabile_train.dialogue.english import Writer
from cantabile_train.service import Json
from cantabile_train.song.corpus import read_folder
from cantabile_train.task import HOME, Folders
from cantabile_train.vocabulary import Vocabulary

LINES_PER_REQUEST = 16
DEFAULT_WINDOW = 2


@dataclass(frozen=True)
class Workload:
    task: str
    beam: int
    lines: list[Json]
    contexts: list[list[str]]
    """The turns before each line, for dialogue."""
    sources: list[list[int]]
    """Each line's tokens, with those of its context."""

    def bodies(self, size: int = LINES_PER_REQUEST) -> list[bytes]:
        def body(at: int) -> Json:
            talk = {"source": "zh", "context": self.contexts[at]} if self.contexts else {}
            return {**talk, "beam": self.beam, "lines": self.lines[at : at + size]}

        return [json.dumps(body(at)).encode() for at in range(0, len(self.lines), size)]

    def lengths(self, address: str) -> list[int]:
        """How many tokens the service writes for each line."""
        if self.task == "song":
            return [len(line["melody"]) for line in self.lines]
        writer = Writer(Vocabulary.read(HOME / "models/dialogue", "dialogue").targets)
        lines = (
            line for body in self.bodies() for line in json.loads(service.call(address, "/translate", body))["lines"]
        )
        return [len(target.tokens) if (target := writer.target(line["translation"])) else 1 for line in lines]


def songs(count: int) -> Workload:
    pairs, chance = read_folder(Folders.lyrics, held=True)[:count], random.Random(0)
    melodies = [service.random_melody(len(pair.renderings[0].replace(" ", "")), chance) for pair in pairs]
    lines = [{"text": pair.english, "melody": melody} for pair, melody in zip(pairs, melodies, strict=True)]
    tokens = Vocabulary.read(HOME / "models/song", "song").encode([pair.english for pair in pairs])
    return Workload("song", 10, lines, [], [[0, *ids] for ids in tokens])


def dialogue(count: int) -> Workload:
    """The scenes run on as one conversation. Turns with a number or a Latin name are left out."""
    turns = [turn for turn in read_scenes(Folders.dialogue, held=True) if turn.chinese.isprintable()][:count]
    said = [turn.chinese for turn in turns]
    contexts = [said[max(0, at - DEFAULT_WINDOW) : at] for at in range(len(said))]
    tokens = dict(zip(said, Vocabulary.read(HOME / "models/dialogue", "dialogue").encode(said), strict=True))
    sources = [
        list(chain(*([0, *tokens[text]] for text in (own, *before))))
        for own, before in zip(said, contexts, strict=True)
    ]
    return Workload("dialogue", 5, [{"text": text} for text in said], contexts, sources)


def subtitles(turns: list[str], cues: int) -> bytes:
    def stamp(second: int) -> str:
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02},000"

    return "".join(
        f"{n + 1}\n{stamp(2 * n)} --> {stamp(2 * n + 1)}\n{turns[n % len(turns)]}\n\n" for n in range(cues)
    ).encode()
