"""One-sided SOAP (Vyas et al. 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

It gets further than Adam in a given number of steps, and steps are what a CPU lacks.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
VARIANCE_DECAY = 0.98
WEIGHT_DECAY = 0.03
EPSILON = 1e-9
STEPS_PER_COVARIANCE = 3
STEPS_PER_BASIS = 30
# The basis moves fast at first.
EARLY_STEPS = (1, 3, 6, 12, 21)
SMALLEST_ROTATED = 64


@dataclass
class Updater:
    """Updates one parameter, so that several threads can share the work."""

    parameter: nn.Parameter
    rate: float
    decays: bool
    state: dict[str, Tensor] = field(default_factory=dict)

    @torch.no_grad()
    def update(self, step: int, rate_share: float, gradient_scale: float) -> None:
        """`step` counts from 1."""
        weights, gradient, rate = self.parameter.data, self.parameter.grad, self.rate * rate_share
        self.parameter.grad = None
        if gradient is None:
            return
        if gradient.is_sparse:
            self.update_rows(gradient.coalesce() * gradient_scale, rate)
            return
        gradient *= gradient_scale
        if weights.dim() < 2 or min(weights.shape) < SMALLEST_ROTATED:
            weights.sub_(self.adam(gradient, step), alpha=rate)
            return
        if weights.shape[1] > weights.shape[0]:
            weights, gradient = weights.T, gradient.T
        basis = self.basis(gradient, step)
        kept = 1 - rate * WEIGHT_DECAY * self.decays
        weights.addmm_(self.adam(gradient @ basis, step), basis.T, beta=kept, alpha=-rate)

    def adam(self, gradient: Tensor, step: int) -> Tensor:
        if "mean" not in self.state:
            self.state |= {"mean": torch.zeros_like(gradient), "variance": torch.zeros_like(gradient)}
        mean = self.state["mean"].lerp_(gradient, 1 - MOMENTUM)
        variance = self.state["variance"].lerp_(gradient.square_(), 1 - VARIANCE_DECAY)
        correction = (1 - VARIANCE_DECAY**step) ** 0.5 / (1 - MOMENTUM**step)
        return torch.div(mean, variance.sqrt().add_(EPSILON), out=gradient).mul_(correction)

    def basis(self, gradient: Tensor, step: int) -> Tensor:
        state = self.state
        if "covariance" not in state:
            state["covariance"] = gradient.T @ gradient
        elif step % STEPS_PER_COVARIANCE == 0:
            state["covariance"].addmm_(gradient.T, gradient, beta=0.92)
        if "basis" not in state or step in EARLY_STEPS or step % STEPS_PER_BASIS == 0:
            basis = torch.linalg.eigh(state["covariance"].double()).eigenvectors.float()
            if "basis" in state:
                turn = state["basis"].T @ basis
                state["mean"] = state["mean"] @ turn
                state["variance"] = state["variance"] @ turn.square()
            state["basis"] = basis
        return state["basis"]

    def update_rows(self, gradient: Tensor, rate: float) -> None:
        """Embeddings: only the rows in the batch move, each scaled by its own running gradient size."""
        rows, values = gradient.indices()[0], gradient.values()
        sizes = self.state.setdefault("variance", torch.zeros_like(self.parameter[:, :1]))
        seen, now = sizes[rows], values.square().mean(1, keepdim=True)
        sizes[rows] = torch.where(seen > 0, seen.lerp(now, 0.1), now)
        self.parameter.data.index_add_(0, rows, values / (sizes[rows].sqrt() + EPSILON), alpha=-rate)


def make_updaters(network: nn.Module, rates: dict[str, float]) -> dict[str, Updater]:
    def group(name: str) -> str:
        if name.startswith("tokens."):
            return "embeddings"
        return "encoder" if name.startswith(("encoder.", "source_", "projection.")) else "decoder"

    return {
        name: Updater(parameter, rates[group(name)], decays=group(name) == "decoder")
        for name, parameter in network.named_parameters()
    }
