"""What the song model and the dialogue model each bring to the training that they share."""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from torch import Tensor

from .batch import Batch
from .examples import Example
from .lexicon import Glosses
from .network import Network
from .recipe import Recipe
from .vocabulary import Pieces, Vocabulary

HOME = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Folders:
    corpus: Path = Path()
    lyrics: Path = HOME / "data/lyrics"
    dialogue: Path = HOME / "data/dialogue"
    exclude: list[Path] = field(default_factory=list)

    def of(self, source: str) -> Path:
        return {"lyrics": self.lyrics, "dialogue": self.dialogue, "contrasts": self.dialogue}.get(source, self.corpus)


class Task(ABC):
    def __init__(self, recipe: Recipe, folders: Folders) -> None:
        self.recipe, self.folders = recipe, folders

    @abstractmethod
    def choose_vocabulary(self, pretrained: Pieces) -> Vocabulary: ...

    @abstractmethod
    def sources(self, vocabulary: Vocabulary) -> dict[str, list[Example]]: ...

    @abstractmethod
    def held_back(self, vocabulary: Vocabulary) -> list[Example]: ...

    @abstractmethod
    def sample(self, vocabulary: Vocabulary, count: int) -> list[Example]:
        """Examples like those that the service will see."""

    @abstractmethod
    def vary(self, vocabulary: Vocabulary, example: Example, chance: random.Random) -> Example:
        """The form that an example takes at one drawing."""

    def further_glosses(self, vocabulary: Vocabulary, examples: list[Example]) -> Glosses:
        """Lexicon entries beside the words' translations."""
        return {}

    def loss(self, network: Network, batch: Batch, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
        """The translation loss, and the whole loss to learn from. Both are sums over the target tokens."""
        loss = network(batch).loss(batch.expected)
        return loss, loss
