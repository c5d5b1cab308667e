"""The training recipe: the model's size, its data and its schedule."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    tag: str
    files: list[str]
    longest: int
    shortest: int = 1
    lexicon: float = 1.0


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    rate: list[float]
    mix: dict[str, float]
    dropout: float = 0.0


@dataclass(frozen=True)
class Recipe:
    encoder_layers: int
    decoder_layers: int
    source_words: int
    source_pieces: int
    target_characters: int
    pairs_per_step: int
    learning_rate: dict[str, float]
    sources: dict[str, Source]
    stages: list[Stage]

    @staticmethod
    def read(path: Path) -> "Recipe":
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        fields["sources"] = {name: Source(**source) for name, source in fields["sources"].items()}
        fields["stages"] = [Stage(**stage) for stage in fields["stages"]]
        return Recipe(**fields)

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def at(self, step: int) -> tuple[Stage, float]:
        """The stage that a step belongs to, and its share of the full learning rate."""
        for stage in self.stages:
            if step < stage.steps:
                first, last = stage.rate
                return stage, first + (last - first) * step / stage.steps
            step -= stage.steps
        raise IndexError("the step is past the last stage")
