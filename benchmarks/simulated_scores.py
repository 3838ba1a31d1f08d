"""Simulated studies with a known truth, in the designs that the default ranking must handle."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

ITEMS = 60
RATERS_PER_ITEM = 3


@dataclass(frozen=True)
class World:
    """Standard deviations, in points on a 0-100 scale, and how the work is shared out."""

    systems: int = 2
    items: int = ITEMS
    raters: int = 12
    item_sd: float = 10
    output_sd: float = 8
    rater_sd: float = 10
    rater_system_sd: float = 2
    noise_sd: float = 12
    scale_sd: float = 0
    """Each rater stretches the scale by a log-normal factor of mean 1."""
    own_system_share: float | None = None
    """The share of a rater's work that is on one system. None: three raters judge a whole item."""
    items_per_document: int = 0
    document_sd: float = 0
    document_system_sd: float = 0
    cuts: tuple[float, ...] = ()
    """Scores become the number of these cuts that they pass."""
    shared_outputs: float = 0
    """The share of items on which the first two systems give the same output."""
    rounds: int = 1
    """Each round has raters of its own, who judge every output."""


BALANCED = World()
DESIGNS = {
    "balanced": BALANCED,
    "own bias and scale, mostly one system": replace(BALANCED, scale_sd=0.3, own_system_share=0.9),
    "three raters": replace(BALANCED, raters=3),
    "5-point scale": replace(BALANCED, cuts=(-30, -15, 0, 15)),
    "documents": replace(BALANCED, items_per_document=5, document_sd=6, document_system_sd=5),
}
ODD_ANSWERS = {
    "yes or no": replace(BALANCED, cuts=(-15,)),
    "half the outputs shared": replace(BALANCED, shared_outputs=0.5),
}
WORLDS = DESIGNS | ODD_ANSWERS


def simulate(world: World, gap: float, rng: np.random.Generator) -> pd.DataFrame:
    """One study in which system 0 is `gap` points above the others."""
    shape = (world.items, world.systems, RATERS_PER_ITEM * world.rounds)
    item, system, slot = np.indices(shape)
    document = item // (world.items_per_document or 1)
    crowds = [_assign(world, rng) + k * world.raters for k in range(world.rounds)]
    rater = np.concatenate(crowds, axis=2)[document, system, slot]

    def effect(sd: float, *codes: np.ndarray) -> np.ndarray:
        return rng.normal(0, sd, [code.max() + 1 for code in codes])[codes]

    quality = (
        gap * (system == 0)
        + effect(world.item_sd, item)
        + effect(world.output_sd, item, system)
        + effect(world.document_sd, document)
        + effect(world.document_system_sd, document, system)
        + effect(world.rater_system_sd, rater, system)
        + rng.normal(0, world.noise_sd, shape)
    )
    stretch = np.exp(effect(world.scale_sd, rater) - world.scale_sd**2 / 2)
    value = effect(world.rater_sd, rater) + stretch * quality
    output = item * world.systems + system
    shared = rng.random(world.items) < world.shared_outputs
    value[shared, 0], output[shared, 0] = value[shared, 1], output[shared, 1]
    value = np.digitize(value, world.cuts) if world.cuts else 60 + value
    columns = {"value": value, "system": system, "item": item, "rater": rater, "output": output}
    if world.items_per_document:
        columns["document"] = document
    if world.rounds > 1:
        columns["round"] = slot // RATERS_PER_ITEM
    return pd.DataFrame({name: column.ravel() for name, column in columns.items()})


def true_difference(world: World, gap: float) -> float:
    """System 0 minus system 1, on the raters' scale, over all possible raters and items."""
    if world.cuts:
        sd = np.linalg.norm([value for name, value in vars(world).items() if name.endswith("_sd")])
        gap = sum(ndtr((gap - cut) / sd) - ndtr(-cut / sd) for cut in world.cuts)
    return gap * (1 - world.shared_outputs)


def _assign(world: World, rng: np.random.Generator) -> np.ndarray:
    """The different raters of each output."""
    shape = (world.items, world.systems, world.raters)
    if world.own_system_share is None:
        keys = np.broadcast_to(rng.random((world.items, 1, world.raters)), shape)
    else:
        own = np.arange(world.raters) % world.systems == np.arange(world.systems)[:, None]
        weights = np.where(own, world.own_system_share, 1 - world.own_system_share)
        keys = rng.exponential(size=shape) / weights
    return np.argpartition(keys, RATERS_PER_ITEM - 1, axis=2)[:, :, :RATERS_PER_ITEM]
