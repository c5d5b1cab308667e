"""The training recipe: the model's size, its data and its schedule."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

CHOICES = {
    "task": {"song", "dialogue"},
    "context": {"none", "concatenated", "mention"},
    "losses": {"contrastive", "orthogonality", "mixup"},
}


@dataclass(frozen=True)
class Source:
    tag: str
    files: list[str]
    longest: int
    shortest: int = 1
    lexicon: float = 1.0

    def admits(self, characters: int) -> bool:
        return self.shortest <= characters <= self.longest


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    rate: list[float]
    mix: dict[str, float]
    dropout: float = 0.0
    pairs_per_step: int | None = None


@dataclass(frozen=True)
class Recipe:
    pairs_per_step: int
    learning_rate: dict[str, float]
    sources: dict[str, Source]
    stages: list[Stage]
    task: str = "song"
    context: str = "none"
    losses: list[str] = field(default_factory=list)
    # These size a new model. One that is resumed keeps its own shape.
    encoder_layers: int = 6
    decoder_layers: int = 3
    english_words: int = 16_000
    english_pieces: int = 1500
    chinese_characters: int = 4096
    chinese_words: int = 0

    def __post_init__(self) -> None:
        for name, given in (("task", [self.task]), ("context", [self.context]), ("losses", self.losses)):
            if not CHOICES[name].issuperset(given):
                raise ValueError(f"{name} must be among {', '.join(sorted(CHOICES[name]))}")
        if self.losses and self.context != "mention":
            raise ValueError('losses need context = "mention"')

    @staticmethod
    def read(path: Path) -> "Recipe":
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            fields["sources"] = {name: Source(**source) for name, source in fields.get("sources", {}).items()}
            fields["stages"] = [Stage(**stage) for stage in fields.get("stages", [])]
            return Recipe(**fields)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a valid recipe: {error}") from error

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
