"""A small neural network that is nothing but arrays, so that it is stored without pickle."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from parcelwatch.frost.features import Floats

BATCH = 128
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.15
DROPOUT = 0.05
NEAR_EMPHASIS = 24


def run_network(layers: Sequence[Floats], values: Floats) -> Floats:
    """The last row of a layer is its bias. Stacked layers give a stack of outputs."""
    for depth, layer in enumerate(layers):
        values = np.maximum(values, 0) if depth else values
        values = values @ layer[..., :-1, :] + layer[..., -1:, :]
    return values


def fit_network(
    inputs: Floats,
    targets: Floats,
    widths: Sequence[int],
    *,
    steps: int,
    linear_from: float,
    seed: int,
) -> list[Floats]:
    """AdamW on the Huber loss, which is square up to `linear_from`. NaN targets are skipped."""
    random = np.random.default_rng(seed)
    layers = [
        random.standard_normal((before + 1, after), np.float32) * (0.5 / before**0.5)
        for before, after in pairwise([inputs.shape[1], *widths, targets.shape[1]])
    ]
    known, targets = np.isfinite(targets), np.nan_to_num(targets).astype(np.float32)
    # Far leads are mostly noise, which would drown what there is to learn about near ones.
    known = known * (1 + NEAR_EMPHASIS / np.arange(1, known.shape[1] + 1, dtype=np.float32))
    layers[-1][-1] = targets.mean(axis=0)
    masks = (random.random((16 * BATCH, max(widths))) > DROPOUT) / np.float32(1 - DROPOUT)
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
    for step in range(1, steps + 1):
        rows = random.integers(len(inputs), size=BATCH)
        values, gates = [inputs[rows]], []
        for layer in layers[:-1]:
            hidden = values[-1] @ layer[:-1] + layer[-1]
            mask = masks[random.integers(len(masks) - BATCH) :][:BATCH, : hidden.shape[1]]
            gates.append((hidden > 0) * mask)
            values.append(hidden * gates[-1])
        miss = run_network(layers[-1:], values[-1]) - targets[rows]
        miss = miss.clip(-linear_from, linear_from) * known[rows]
        rate = LEARNING_RATE * min(step / 50, 1 - step / steps)
        for layer, (mean, square) in zip(layers[::-1], moments[::-1], strict=True):
            slope = np.vstack([values.pop().T @ miss, miss.sum(axis=0)])
            if gates:
                miss = miss @ layer[:-1].T * gates.pop()
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope + 1e-12 - square)
            layer[:-1] *= 1 - rate * WEIGHT_DECAY
            layer -= rate * mean / np.sqrt(square)
    return layers
