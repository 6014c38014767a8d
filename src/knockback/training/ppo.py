"""The PPO update."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from knockback.agents.distribution import Distribution, Sample
from knockback.agents.network import Brain, Network
from knockback.training.muon import Muon
from knockback.training.returns import advantages, short_returns
from knockback.training.rollout import Diverged, Rollout
from knockback.training.settings import PPO
from knockback.training.side_losses import Spotter, distance_to_opponent

# How much it counts as unsteady to change forward, left, click, sprint, jump and slot.
HELD = torch.tensor([0.5, 1.0, 0.0, 0.25, 0.25, 2.0])


class Weights(NamedTuple):
    """The scheduled settings, as they stand in this iteration."""

    learning_rate: float
    policy: float
    entropy: float
    imitation: float
    steadiness: float = 0.0
    beyond: float = 0.0  # blocks from the opponent, nearer than which no lesson counts


def has_bfloat16() -> bool:
    return bool(get_host_cpu_features().get("avx512bf16"))


class Learner(nn.Module):
    """The network, with what only its training needs."""

    def __init__(self, network: Brain, ppo: PPO) -> None:
        super().__init__()
        self.network, self.ppo = network, ppo
        card = network.card if isinstance(network, Network) else None  # the side losses are a duel's
        self._fields = card.state_fields if card else ()
        self.state_head = nn.Linear(network.features, len(card.state_fields)) if card and ppo.state_weight else None
        spots = card and ppo.spotting_weight and card.obs == "pixels" and not card.network
        self.spotter = Spotter(card.design.channels[-1], card.state_fields) if card and spots else None
        self.optimiser = self._new_optimiser()
        halved = ppo.precision == "bfloat16" or (ppo.precision == "auto" and has_bfloat16())
        self.autocast = torch.autocast("cpu", torch.bfloat16, enabled=halved)

    def _new_optimiser(self) -> torch.optim.Optimizer:
        if self.ppo.optimiser == "adam":
            return torch.optim.Adam(self.parameters(), fused=True)
        hidden = {p for name, p in self.network.named_parameters() if p.ndim > 1 and not name.startswith("head.")}
        return Muon([p for p in self.parameters() if p in hidden], [p for p in self.parameters() if p not in hidden])

    def update(self, rollout: Rollout, weights: Weights, generator: torch.Generator) -> dict[str, float]:
        ppo, parameters = self.ppo, list(self.parameters())
        self.optimiser.param_groups[0]["lr"] = weights.learning_rate
        gains = advantages(
            rollout.rewards, rollout.values, rollout.following, rollout.ended, ppo.discount, ppo.gae_lambda
        )
        targets = gains + rollout.values
        if ppo.value_steps:
            targets = short_returns(rollout.rewards, rollout.following, rollout.ended, ppo.discount, ppo.value_steps)

        logs: list[dict[str, Tensor]] = []
        for picked, memory in self._minibatches(rollout, generator):
            loss, log = self._loss(rollout, picked, memory, gains, targets, weights)
            self.zero_grad()
            loss.backward()
            log["gradient_norm"] = nn.utils.clip_grad_norm_(parameters, ppo.gradient_limit, foreach=True)
            if not log["gradient_norm"].isfinite():
                raise Diverged("the gradient is not finite")
            self.optimiser.step()
            logs.append(log)
        return {
            **{name: torch.stack([log[name] for log in logs]).mean().item() for name in logs[0]},
            "first_kl": logs[0]["kl"].item(),  # 0, unless acting and learning see the games differently
            "explained_variance": 1
            - ((targets - rollout.values).var(correction=0) / (targets.var(correction=0) + 1e-8)).item(),
        }

    def _minibatches(self, rollout: Rollout, generator: torch.Generator) -> Iterator[tuple[Tensor, Tensor]]:
        """Whole sequences in random order: their flat indices as [time, sequence], and their first memories."""
        length, rows, memories = self.ppo.sequence, rollout.first.shape[1], rollout.memories.flatten(0, 1)
        offsets = torch.arange(length)[:, None] * rows
        parts = max(round(rollout.first.numel() / self.ppo.minibatch), 1)
        for _ in range(self.ppo.epochs):
            for sequences in torch.randperm(len(memories), generator=generator).tensor_split(parts):
                yield sequences // rows * (rows * length) + sequences % rows + offsets, memories[sequences]

    def _loss(
        self, rollout: Rollout, picked: Tensor, memory: Tensor, gains: Tensor, targets: Tensor, weights: Weights
    ) -> tuple[Tensor, dict[str, Tensor]]:
        ppo, indices = self.ppo, picked.flatten()

        def rows_of(tensor: Tensor) -> Tensor:
            return tensor.flatten(0, 1).index_select(0, indices)

        def columns_of(tensor: Tensor, at: Tensor = indices) -> Tensor:
            return tensor.flatten(-2).gather(-1, at.expand(*tensor.shape[:-2], -1))

        with self.autocast:
            seen = self.network.eyes(rows_of(rollout.observations))
            first = rows_of(rollout.first)
            features, _ = self.network.interpret(seen, first.view_as(picked), memory, rows_of(rollout.felt))
        distribution, values = self.network.head(features)

        change = distribution.log_likelihood(Sample(*map(columns_of, rollout.sample))) - rows_of(
            rollout.log_likelihoods
        )
        ratio, gain = change.clamp(max=20).exp(), rows_of(gains)
        gain = (gain - gain.mean()) / (gain.std(correction=0) + 1e-8)
        log = {
            "policy_loss": -torch.minimum(ratio * gain, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * gain).mean(),
            "value_loss": nn.functional.mse_loss(values, rows_of(targets)),
            "entropy": distribution.mean_entropy(),
        }
        loss = (
            weights.policy * log["policy_loss"]
            + ppo.value_weight * log["value_loss"]
            - weights.entropy * log["entropy"]
        )
        if weights.steadiness:
            before = indices - rollout.first.shape[1]
            last = Sample(*(columns_of(part, before.clamp(min=0)) for part in rollout.sample))
            change_of_hands = distribution.unsteadiness(last, HELD[: len(last.choices)])
            log["unsteadiness"] = (change_of_hands * ((before >= 0) & ~first)).mean()
            loss = loss + weights.steadiness * log["unsteadiness"]
        if self.state_head:
            log["state_loss"] = nn.functional.mse_loss(self.state_head(features.float()), rows_of(rollout.states))
            loss = loss + ppo.state_weight * log["state_loss"]
        if self.spotter:
            log["spotting_loss"] = self.spotter(seen, rows_of(rollout.states))
            loss = loss + ppo.spotting_weight * log["spotting_loss"]
        if rollout.taught:
            errors = distribution.divergence_from(Distribution(*map(columns_of, rollout.taught)))
            if weights.beyond:
                states = rollout.states if rollout.states.shape[2] else rollout.observations
                errors = errors * (distance_to_opponent(rows_of(states), self._fields) >= weights.beyond)
            log["imitation_loss"] = errors.mean()
            loss = loss + weights.imitation * log["imitation_loss"]
        with torch.no_grad():
            log["kl"], log["clip_fraction"] = (ratio - 1 - change).mean(), ((ratio - 1).abs() > ppo.clip).float().mean()
        return loss, {name: value.detach() for name, value in log.items()}
