"""The PPO update."""

import math
from typing import Any, NamedTuple

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from knockback.agents.distribution import Distribution, Sample
from knockback.agents.network import Brain, Network
from knockback.devices.graphs import copied, graphed
from knockback.devices.ranks import ALONE, Ranks
from knockback.training.muon import Muon
from knockback.training.returns import advantages, short_returns
from knockback.training.rollout import Diverged, Rollout
from knockback.training.settings import PPO
from knockback.training.side_losses import Spotter, distance_to_opponent, state_error

# How much it counts as unsteady to change forward, left, click, sprint, jump and slot.
HELD = 0.5, 1.0, 0.0, 0.25, 0.25, 2.0


class Weights(NamedTuple):
    """The scheduled settings, as they stand in this iteration."""

    learning_rate: float
    policy: float
    entropy: float
    imitation: float
    steadiness: float = 0.0
    beyond: float = 0.0  # blocks from the opponent, nearer than which no lesson counts


class Material(NamedTuple):
    """What an iteration's minibatches are taken from. All are tensors, so one CUDA graph serves every iteration."""

    rollout: Rollout
    gains: Tensor
    targets: Tensor
    weights: Any  # `Weights` of tensors, with None for an optional loss that is off


def has_bfloat16(device: torch.device | None = None) -> bool:
    if device and device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(get_host_cpu_features().get("avx512bf16"))


class Learner(nn.Module):
    """The network, with what only its training needs. It learns on the network's device.

    With `graphs`, a minibatch is two CUDA graphs: one finds the gradient, and one takes the step. Between them the
    ranks take the mean of their gradients.
    """

    def __init__(self, network: Brain, ppo: PPO, ranks: Ranks = ALONE, graphs: bool = False) -> None:
        super().__init__()
        self.network, self.ppo, self.ranks, self._graphs = network, ppo, ranks, graphs
        card = network.card if isinstance(network, Network) else None  # the side losses are a duel's
        self._fields = card.state_fields if card else ()
        self.state_head = nn.Linear(network.features, len(card.state_fields)) if card and ppo.state_weight else None
        spots = card and ppo.spotting_weight and card.obs == "pixels" and not card.network
        self.spotter = Spotter(card.design.channels[-1], card.state_fields) if card and spots else None
        self.to(device := network.head.linear.weight.device)
        self._trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        self._held, self._rate = torch.tensor(HELD, device=device), torch.zeros((), device=device)
        halved = ppo.precision == "bfloat16" or (ppo.precision == "auto" and has_bfloat16(device))
        self.autocast = torch.autocast(device.type, torch.bfloat16, enabled=halved)
        self.optimiser = self._new_optimiser(halved, lr=self._rate, fused=True, capturable=device.type == "cuda")
        self._materials = dict[tuple[bool, ...], Material]()  # by which optional losses are on
        self._gradient, self._step = graphed(self._find_gradient, graphs), graphed(self._take_step, graphs)

    def _new_optimiser(self, halved: bool, **options: Any) -> torch.optim.Optimizer:
        if self.ppo.optimiser == "adam":
            return torch.optim.Adam(self._trained, **options)
        hidden = {p for name, p in self.network.named_parameters() if p.ndim > 1 and not name.startswith("head.")}
        matrices, others = [p for p in self._trained if p in hidden], [p for p in self._trained if p not in hidden]
        return Muon(matrices, others, halved, **options)

    def update(self, rollout: Rollout, weights: Weights, generator: torch.Generator) -> dict[str, float]:
        self._rate.fill_(weights.learning_rate)
        material, losses = self._material(rollout, weights), (weights.steadiness > 0, weights.beyond > 0)
        self._materials[losses] = copied(material, self._materials.get(losses)) if self._graphs else material
        minibatches, rows = self._minibatches(rollout, generator), []
        for sequences, moments in zip(minibatches, self._moments(material.gains, minibatches), strict=True):
            gradient, names, figures = self._gradient(losses, sequences, moments)
            rows.append(torch.cat([figures, self._step(self.ranks.mean(gradient))]))
        if not self._graphs:
            self._materials.clear()
        table = self.ranks.mean(torch.stack(rows)).cpu()
        if not table[:, -1].isfinite().all():
            raise Diverged("the gradient is not finite")
        errors = material.targets - rollout.values
        unexplained = self.ranks.mean(errors.var(correction=0) / (material.targets.var(correction=0) + 1e-8))
        return {
            **dict(zip((*names, "gradient_norm"), table.mean(0).tolist(), strict=True)),
            "first_kl": table[0, names.index("kl")].item(),  # 0, unless acting and learning see the games differently
            "explained_variance": 1 - unexplained.item(),
        }

    def _material(self, rollout: Rollout, weights: Weights) -> Material:
        ppo = self.ppo
        gains = advantages(
            rollout.rewards, rollout.values, rollout.following, rollout.ended, ppo.discount, ppo.gae_lambda
        )
        targets = gains + rollout.values
        if ppo.value_steps:
            targets = short_returns(rollout.rewards, rollout.following, rollout.ended, ppo.discount, ppo.value_steps)
        off = {name: None for name in ("steadiness", "beyond") if not getattr(weights, name)}
        return Material(rollout, gains, targets, Weights._make(gains.new_tensor(weights))._replace(**off))  # type: ignore[arg-type]

    def _minibatches(self, rollout: Rollout, generator: torch.Generator) -> list[Tensor]:
        """The numbers of whole sequences, in random order. Each rank has an equal part of every minibatch."""
        count, device = rollout.first.numel() // self.ppo.sequence, rollout.first.device
        parts = min(max(round(rollout.first.numel() * self.ranks.count / self.ppo.minibatch), 1), count)
        orders = (torch.randperm(count, generator=generator, device=device) for _ in range(self.ppo.epochs))
        return [sequences for order in orders for sequences in order.tensor_split(parts)]

    def _moments(self, gains: Tensor, minibatches: list[Tensor]) -> Tensor:
        """The mean and the deviation of each minibatch's advantages, over all ranks."""
        gains = gains.double().unflatten(0, (-1, self.ppo.sequence))
        powers = torch.stack([gains.mean(1).flatten(), gains.square().mean(1).flatten()], 1)
        means, squares = self.ranks.mean(torch.stack([powers.index_select(0, each).mean(0) for each in minibatches])).T
        return torch.stack([means, (squares - means.square()).clamp(min=0).sqrt()], 1).float()

    def _find_gradient(
        self, losses: tuple[bool, ...], sequences: Tensor, moments: Tensor
    ) -> tuple[Tensor, tuple[str, ...], Tensor]:
        """The gradient as one vector, and the names and values of some figures to log."""
        loss, log = self._loss(self._materials[losses], sequences, moments)
        gradients = torch.autograd.grad(loss, self._trained, materialize_grads=True)
        return torch.cat([part.flatten() for part in gradients]), tuple(log), torch.stack([*log.values()]).detach()

    def _take_step(self, gradient: Tensor) -> Tensor:
        """Returns the gradient's norm before it was limited."""
        norm = gradient.norm()[None]
        gradient *= (self.ppo.gradient_limit / (norm + 1e-6)).clamp(max=1)
        for parameter, part in zip(self._trained, gradient.split([p.numel() for p in self._trained]), strict=True):
            parameter.grad = part.view_as(parameter)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return norm

    def _loss(self, material: Material, sequences: Tensor, moments: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        ppo, (rollout, gains, targets, weights), rows = self.ppo, material, material.gains.shape[1]
        times = sequences // rows * ppo.sequence + torch.arange(ppo.sequence, device=sequences.device)[:, None]
        picked = times * rows + sequences % rows  # flat indices, as [time, sequence]
        indices, memory = picked.flatten(), rollout.memories.flatten(0, 1).index_select(0, sequences)

        def rows_of(tensor: Tensor, at: Tensor = indices) -> Tensor:
            return tensor.flatten(0, 1).index_select(0, at)

        def columns_of(tensor: Tensor, at: Tensor = indices) -> Tensor:
            return tensor.flatten(-2).gather(-1, at.expand(*tensor.shape[:-2], -1))

        # Neighbouring frames teach the convolutions much the same, so they may learn from the first of each sequence.
        afresh = indices if rollout.seen is None else indices[: math.ceil(len(indices) * ppo.eye_share)]
        with self.autocast:
            seen = seen_afresh = self.network.eyes(rows_of(rollout.observations, afresh))
            if rollout.seen is not None:
                seen = torch.cat([seen, rows_of(rollout.seen, indices[len(afresh) :])])
            first = rows_of(rollout.first)
            features, _ = self.network.interpret(seen, first.view_as(picked), memory, rows_of(rollout.felt))
        distribution, values = self.network.head(features)

        change = distribution.log_likelihood(Sample(*map(columns_of, rollout.sample))) - rows_of(
            rollout.log_likelihoods
        )
        ratio, gain = change.clamp(max=20).exp(), (rows_of(gains) - moments[0]) / (moments[1] + 1e-8)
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
        if weights.steadiness is not None:
            before = indices - rows
            last = Sample(*(columns_of(part, before.clamp(min=0)) for part in rollout.sample))
            change_of_hands = distribution.unsteadiness(last, self._held[: len(last.choices)])
            log["unsteadiness"] = (change_of_hands * ((before >= 0) & ~first)).mean()
            loss = loss + weights.steadiness * log["unsteadiness"]
        if self.state_head:
            log["state_loss"] = state_error(self.state_head(features.float()), rows_of(rollout.states))
            loss = loss + ppo.state_weight * log["state_loss"]
        if self.spotter:
            log["spotting_loss"] = self.spotter(seen_afresh, rows_of(rollout.states, afresh))
            loss = loss + ppo.spotting_weight * log["spotting_loss"]
        if rollout.taught:
            errors = distribution.divergence_from(Distribution(*map(columns_of, rollout.taught)), ppo.turn_lessons)
            if weights.beyond is not None:
                states = rollout.states if rollout.states.shape[2] else rollout.observations
                errors = errors * (distance_to_opponent(rows_of(states), self._fields) >= weights.beyond)
            log["imitation_loss"] = errors.mean()
            loss = loss + weights.imitation * log["imitation_loss"]
        with torch.no_grad():
            log["kl"], log["clip_fraction"] = (ratio - 1 - change).mean(), ((ratio - 1).abs() > ppo.clip).float().mean()
        return loss, log
