"""Quantize to llama.cpp's Q4_K, which the gguf package can read but not write.

A block holds 256 weights in 8 groups. A weight is `d * scale * q - dmin * offset`, with `q` in 4
bits, each group's `scale` and `offset` in 6, and the block's `d` and `dmin` as float16.
"""

import numpy as np
from numpy.typing import NDArray

BLOCK = 256

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]


def quantize(weights: Floats) -> Bytes:
    groups = weights.reshape(-1, 8, 32)
    # In slices that fit the processor's cache, which is several times faster.
    blocks = [_pack(groups[start : start + 512]) for start in range(0, len(groups), 512)]
    return np.concatenate(blocks).reshape(weights.shape[0], -1)


def _pack(groups: Floats) -> Bytes:
    step, floor = _fit(groups)
    d, scales = _six_bits(step)
    dmin, offsets = _six_bits(floor)
    q = _levels(groups, d.astype(np.float32) * scales, dmin.astype(np.float32) * offsets)
    pairs = q.astype(np.uint8).reshape(-1, 4, 2, 32)
    parts = [
        d.view(np.uint8),
        dmin.view(np.uint8),
        scales[:, :4] | scales[:, 4:] >> 4 << 6,
        offsets[:, :4] | offsets[:, 4:] >> 4 << 6,
        scales[:, 4:] & 15 | offsets[:, 4:] << 4,
        pairs[:, :, 0] | pairs[:, :, 1] << 4,
    ]
    return np.concatenate([part.reshape(len(groups), -1) for part in parts], axis=1)


def _fit(groups: Floats) -> tuple[Floats, Floats]:
    """Each group's step and floor: first from its extremes, then refined by least squares."""
    floor = np.maximum(-groups.min(axis=2, keepdims=True), 0)
    step = (groups.max(axis=2, keepdims=True) + floor) / 15
    mean = groups.mean(axis=2, keepdims=True)
    for _ in range(2):
        q = _levels(groups, step, floor)
        q_mean = q.mean(axis=2, keepdims=True)
        q -= q_mean
        spread = np.einsum("bgw,bgw->bg", q, q)[..., None]
        slope = _divide(np.einsum("bgw,bgw->bg", q, groups)[..., None], spread)
        fits = (spread > 0) & (slope * q_mean >= mean)
        step, floor = np.where(fits, slope, step), np.where(fits, slope * q_mean - mean, floor)
    return step, floor


def _levels(groups: Floats, step: Floats, floor: Floats) -> Floats:
    levels: Floats = np.rint((groups + floor) * _divide(np.ones_like(step), step)).clip(0, 15)
    return levels


def _six_bits(values: Floats) -> tuple[NDArray[np.float16], Bytes]:
    unit = (values.max(axis=1, keepdims=True) / 63).astype(np.float16)
    return unit, np.rint(_divide(values, unit.astype(np.float32))).clip(0, 63).astype(np.uint8)


def _divide(a: Floats, b: Floats) -> Floats:
    quotient: Floats = np.divide(a, b, out=np.zeros_like(a), where=b > 0)
    return quotient
