"""The three programs in Numba, with fast maths, constants in the arrays' precision and the loop over steps compiled."""

from types import SimpleNamespace

import numba
import numpy as np
from problems import CHAIN_DT, CHAIN_STIFFNESS, GRAVITY_DT, GRAVITY_SOFTENING, PLATE_RATE, Array


def chain(steps: int, x: Array, velocity: Array, acceleration: Array) -> Array:
    real = x.dtype.type
    dt, half, stiffness = real(CHAIN_DT), real(CHAIN_DT / 2), real(CHAIN_STIFFNESS)
    # With views, no index can be negative, and so the loops are vectorised.
    left, inner, right = x[:-2], x[1:-1], x[2:]
    for _ in range(steps):
        for i in range(len(velocity)):
            velocity[i] += half * acceleration[i]
            inner[i] += dt * velocity[i]
        for i in range(len(velocity)):
            acceleration[i] = stiffness * (left[i] + right[i] - inner[i] - inner[i])
            velocity[i] += half * acceleration[i]
    return velocity


def plate(steps: int, warmth: Array, spare: Array) -> Array:
    real = warmth.dtype.type
    rate, kept = real(PLATE_RATE), real(1 - 4 * PLATE_RATE)
    size = len(warmth) - 2
    for _ in range(steps):
        for i in range(1, size + 1):
            warmth[0, i], warmth[-1, i] = warmth[1, i], warmth[-2, i]
            warmth[i, 0], warmth[i, -1] = warmth[i, 1], warmth[i, -2]
        for y in range(size):
            above, here, below, after = warmth[y], warmth[y + 1], warmth[y + 2], spare[y + 1]
            for x in range(size):
                after[x + 1] = kept * here[x + 1] + rate * (here[x] + here[x + 2] + above[x + 1] + below[x + 1])
        warmth, spare = spare, warmth
    return warmth[1:-1, 1:-1]


def gravity(steps: int, position: Array, velocity: Array, gm: Array) -> Array:
    real = gm.dtype.type
    dt, padding = real(GRAVITY_DT), real(GRAVITY_SOFTENING**2)
    x, y, z = position[0], position[1], position[2]
    for _ in range(steps):
        for i in range(len(gm)):
            ax = ay = az = real(0)
            for j in range(len(gm)):
                dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
                square = dx * dx + dy * dy + dz * dz + padding
                pull = gm[j] / (square * np.sqrt(square))
                ax += pull * dx
                ay += pull * dy
                az += pull * dz
            velocity[0, i] += dt * ax
            velocity[1, i] += dt * ay
            velocity[2, i] += dt * az
        for i in range(len(gm)):
            for axis in range(3):
                position[axis, i] += dt * velocity[axis, i]
    return velocity


def compiled() -> SimpleNamespace:
    jit = numba.njit(fastmath=True, error_model="numpy")
    return SimpleNamespace(chain=jit(chain), plate=jit(plate), gravity=jit(gravity))
