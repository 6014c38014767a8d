"""The action distribution: a softmax for each choice and a bounded normal for each mouse axis, all independent.

Tensors have the batch as their last axis. The softmaxes are then vector code over the batch, several times faster
than over an axis of three.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from knockback.agents.design import Design

LEAST_DEVIATION = 0.05  # degrees; keeps the log-likelihood finite
STEADY_TURN = 3.0  # degrees; smaller changes of a turn count by their square, and larger ones by their size
UNCHOSEN, SURE_DEVIATION = 1e-3, 0.7  # of a distribution that stands for one action
_LOG_ROOT_TAU = math.log(math.tau) / 2


class Sample(NamedTuple):
    """Actions as they were drawn, before any limit."""

    choices: Tensor  # [choice, batch], indices
    turns: Tensor  # [axis, batch]: yaw and pitch in degrees, or no axes


class Distribution(NamedTuple):
    log_chances: Tensor  # [choice, option, batch]
    means: Tensor  # [axis, batch]
    deviations: Tensor

    def sample(self, generator: torch.Generator) -> Sample:
        choices, _, batch = self.log_chances.shape
        device = self.means.device
        thresholds = self.log_chances.exp().cumsum(1)
        draws = torch.rand(choices, 1, batch, generator=generator, device=device) * thresholds[:, -1:]
        noise = torch.randn(self.means.shape, generator=generator, device=device)
        return Sample((draws > thresholds).sum(1), self.means + self.deviations * noise)

    def sharpened(self, power: float) -> "Distribution":
        """With every likelihood raised to a power."""
        if power == 1:
            return self
        return Distribution((self.log_chances * power).log_softmax(1), self.means, self.deviations / math.sqrt(power))

    def log_likelihood(self, sample: Sample) -> Tensor:
        chosen = self.log_chances.gather(1, sample.choices[:, None]).sum((0, 1))
        errors = (sample.turns - self.means) / self.deviations
        return chosen - (errors.square() / 2 + self.deviations.log()).sum(0) - len(errors) * _LOG_ROOT_TAU

    def mean_entropy(self) -> Tensor:
        """The mean over the batch and over the components."""
        total = self.deviations.log().sum() - (self.log_chances.exp() * self.log_chances).sum()
        axes, batch = self.means.shape
        return (total / batch + axes * (_LOG_ROOT_TAU + 0.5)) / (len(self.log_chances) + axes)

    def divergence_from(self, teacher: "Distribution", turn_weight: float = 1.0) -> Tensor:
        """KL(teacher, self) as [batch], summed over the components."""
        choices = (teacher.log_chances.exp() * (teacher.log_chances - self.log_chances)).sum((0, 1))
        spread = (teacher.deviations.square() + (teacher.means - self.means).square()) / self.deviations.square()
        return choices + turn_weight * ((self.deviations / teacher.deviations).log() + (spread - 1) / 2).sum(0)

    def unsteadiness(self, last: Sample, held: Tensor) -> Tensor:
        """How much an action is expected to differ from the last, as [batch]. `held` weighs each choice."""
        kept = self.log_chances.gather(1, last.choices[:, None])[:, 0].exp()
        jerk = ((self.means - last.turns).square() + self.deviations.square()).sum(0)
        return held @ (1 - kept) + ((1 + jerk / STEADY_TURN**2).sqrt() - 1)


class Head(nn.Module):
    """One linear layer from features to the value and the action parameters."""

    impossible: Tensor
    mean_bounds: Tensor
    deviation_bounds: Tensor

    def __init__(self, features: int, options: Sequence[int], mouse: Design | None) -> None:
        """`options` says how many each choice has. Without `mouse` there are only choices."""
        super().__init__()
        counts = torch.tensor(options)
        means = torch.tensor([mouse.yaw_mean, mouse.pitch_mean] if mouse else [])[:, None]
        deviations = torch.tensor([mouse.yaw_deviation, mouse.pitch_deviation] if mouse else [])[:, None]
        padding = torch.arange(int(counts.max())) >= counts[:, None]  # so that all choices share one softmax
        self.linear = nn.Linear(features, padding.numel() + 2 * len(means) + 1)
        nn.init.orthogonal_(self.linear.weight, 0.01)
        nn.init.zeros_(self.linear.bias)
        self.register_buffer("impossible", padding[..., None] * -60.0, persistent=False)
        self.register_buffer("mean_bounds", means, persistent=False)
        self.register_buffer("deviation_bounds", deviations - LEAST_DEVIATION, persistent=False)

    def certain_of(self, sample: Sample) -> Distribution:
        """Of the distributions that this head can give, one that nearly always takes some given actions."""
        chosen = sample.choices[:, None] == torch.arange(self.impossible.shape[1], device=sample.turns.device)[:, None]
        means = sample.turns.clamp(-0.95 * self.mean_bounds, 0.95 * self.mean_bounds)
        log_chances = ((chosen + UNCHOSEN).log() + self.impossible).log_softmax(1)
        return Distribution(log_chances, means, torch.full_like(means, SURE_DEVIATION))

    def forward(self, features: Tensor) -> tuple[Distribution, Tensor]:
        """`features` is [batch, feature]. This always runs in float32: ratios of likelihoods need the precision."""
        outputs = torch.addmm(self.linear.bias[:, None], self.linear.weight, features.float().T)
        axes = len(self.mean_bounds)
        logits, means, deviations, values = outputs.split([self.impossible.numel(), axes, axes, 1])
        logits = logits.view(*self.impossible.shape[:2], -1) + self.impossible
        deviations = deviations.sigmoid() * self.deviation_bounds + LEAST_DEVIATION
        # tanh(x / 2) is the sigmoid, stretched to run from -1 to 1.
        return Distribution(logits.log_softmax(1), (means / 2).tanh() * self.mean_bounds, deviations), values[0]
