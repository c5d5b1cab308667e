"""A training run's folder: its vocabulary, and all that is needed to go on."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch

from .network import Network, Shape
from .vocabulary import Vocabulary

FILE = "checkpoint.pt"


@dataclass
class Checkpoint:
    network: Network
    vocabulary: Vocabulary
    step: int = 0
    drawn: dict[str, int] = field(default_factory=dict)
    optimizer: dict[str, dict[str, torch.Tensor]] = field(default_factory=dict)

    @staticmethod
    def read(run: Path, device: str = "cpu") -> "Checkpoint":
        saved = torch.load(run / FILE, map_location=device)
        network = Network(Shape(**saved["shape"]))
        network.load_state_dict(saved["weights"])
        vocabulary = Vocabulary.read(run, network.shape.task)
        return Checkpoint(network, vocabulary, saved["step"], saved["drawn"], saved["optimizer"])

    def write(self, run: Path) -> None:
        run.mkdir(parents=True, exist_ok=True)
        if not (run / FILE).exists():
            self.vocabulary.write(run)
        progress = {"step": self.step, "drawn": self.drawn, "optimizer": self.optimizer}
        unfinished = run / f"{FILE}.part"
        torch.save({"shape": asdict(self.network.shape), "weights": self.network.state_dict(), **progress}, unfinished)
        unfinished.replace(run / FILE)
