"""A small neural network that is nothing but arrays, so that it is stored without pickle."""

import numpy as np

from parcelwatch.frost.features import Floats

BATCH = 128
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.3
DROPOUT = 0.15


def run_network(first: Floats, second: Floats, inputs: Floats) -> Floats:
    """The last row of `second` is its bias. Stacked weights give a stack of outputs."""
    return np.maximum(inputs @ first, 0) @ second[..., :-1, :] + second[..., -1:, :]


def fit_network(
    inputs: Floats, targets: Floats, *, width: int, steps: int, linear_from: float, seed: int
) -> tuple[Floats, Floats]:
    """AdamW on the Huber loss, which is square up to `linear_from`. NaN targets are skipped."""
    random = np.random.default_rng(seed)
    count = inputs.shape[1]
    first = (random.normal(size=(count, width)) * 0.5 / np.sqrt(count)).astype(np.float32)
    second = np.zeros((width + 1, targets.shape[1]), np.float32)
    known, targets = np.isfinite(targets), np.nan_to_num(targets).astype(np.float32)
    second[-1] = targets.mean(axis=0)
    masks = (random.random((16 * BATCH, width)) > DROPOUT) / np.float32(1 - DROPOUT)
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in (first, second)]
    for step in range(1, steps + 1):
        rows = random.integers(len(inputs), size=BATCH)
        batch = inputs[rows]
        hidden = batch @ first
        gate = (hidden > 0) * masks[random.integers(len(masks) - BATCH) :][:BATCH]
        hidden *= gate
        miss = hidden @ second[:-1] + second[-1] - targets[rows]
        miss = miss.clip(-linear_from, linear_from) * known[rows]
        slopes = (
            batch.T @ (miss @ second[:-1].T * gate),
            np.vstack([hidden.T @ miss, miss.sum(axis=0)]),
        )
        rate = LEARNING_RATE * min(step / 50, 1 - step / steps)
        first *= 1 - rate * WEIGHT_DECAY
        second[:-1] *= 1 - rate * WEIGHT_DECAY
        for layer, slope, (mean, square) in zip((first, second), slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope + 1e-12 - square)
            layer -= rate * mean / np.sqrt(square)
    return first, second
