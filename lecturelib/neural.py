"""A small neural network of tanh units, trained by stochastic gradient descent (Bishop ch. 5).

Each point is a row. Any axes before the rows count separate networks, which share nothing:
at this size, ten of them train in little more time than one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._common.checks import Array, as_points, non_negative, positive, unmasked, whole

Layers = list[tuple[Array, Array]]  # each layer's weights W, and its biases b as one row


def forward(layers: Layers, X: Array) -> list[Array]:
    """The outputs Z of every layer. The first is X itself, and the last is y, as a column."""
    Z = [unmasked("X", X)]
    for W, b in layers:
        Z.append(np.tanh(Z[-1] @ W + b))
    return Z


def gradients(layers: Layers, X: Array, t: Array, lam: float = 0.0) -> Layers:
    """∂E/∂W and ∂E/∂b for every layer, where E = mean of ½(y − t)² + (λ/2) Σ W²."""
    Z = forward(layers, X)
    dE_dz = (Z[-1] - unmasked("t", t)[..., None]) / t.shape[-1]  # at the output, where z is y
    slopes: Layers = []
    for layer in range(len(layers), 0, -1):  # l = L, ..., 1
        W, _ = layers[layer - 1]
        delta = dE_dz * (1 - Z[layer] ** 2)  # δₗ
        dE_dW, dE_db = Z[layer - 1].mT @ delta + lam * W, delta.sum(axis=-2, keepdims=True)
        slopes.insert(0, (dE_dW, dE_db))
        dE_dz = delta @ W.mT  # for layer l − 1
    return slopes


@dataclass(frozen=True, eq=False)
class Network:
    """The weights at one moment of training. A stack of networks gives one answer for each."""

    layers: Layers

    def decision_function(self, X: ArrayLike) -> Array:
        """y(x), between −1 and 1. Its sign is the class."""
        X, wanted = _points(X), self.layers[0][0].shape[-2]
        if X.shape[-1] != wanted:
            raise ValueError(
                f"X has {X.shape[-1]} features, but the network was trained on {wanted}. "
                "Give it the same features."
            )
        return forward(self.layers, X)[-1][..., 0]

    def loss(self, X: ArrayLike, t: ArrayLike) -> Array:
        """The mean of ½(y − t)², without the penalty on the weights."""
        return np.mean((self.decision_function(X) - _labels(t, X)) ** 2, axis=-1) / 2

    def accuracy(self, X: ArrayLike, t: ArrayLike) -> Array:
        """The share of points at which y has the sign of t."""
        return np.mean(self.decision_function(X) * _labels(t, X) > 0, axis=-1)


class Training:
    """A training run on labels t = ±1. It takes steps only when `after` asks for them.

    `hidden` gives the number of units in each hidden layer, `lam` is the penalty λ on the weights,
    and `rate` is the learning rate. `seed` fixes the starting weights and shuffles the points once.
    Each step uses the next `batch` of them. If X has shape (runs, N, D) and t has shape (runs, N),
    one network is trained on each set, each from its own random start.
    """

    def __init__(
        self,
        X: ArrayLike,
        t: ArrayLike,
        hidden: Sequence[int] = (4, 2),
        *,
        lam: float = 0.0,
        rate: float = 0.03,
        batch: int = 10,
        seed: int = 0,
    ) -> None:
        X, t = _points(X), _labels(t, X)
        if np.ndim(hidden) != 1:
            raise ValueError(f"hidden must list each layer's size, like (4, 2), not {hidden!r}.")
        sizes = [X.shape[-1], *(whole("A layer's size", size) for size in hidden), 1]
        self._lam, self._rate = non_negative("lam", lam), positive("rate", rate)
        if self._lam * self._rate >= 1:
            raise ValueError(
                f"With lam = {lam} and rate = {rate}, each step would shrink the weights to zero "
                "or past it. Keep lam × rate well below 1."
            )
        self._batch = np.arange(min(whole("batch", batch), t.shape[-1]))
        random, runs = np.random.RandomState(seed), X.shape[:-2]
        start: Layers = [
            (random.uniform(-0.5, 0.5, (*runs, inputs, units)), np.full((*runs, 1, units), 0.1))
            for inputs, units in pairwise(sizes)
        ]
        order = random.permutation(t.shape[-1])
        # Indexing would leave a stack strided, and then every step would copy all of it.
        self._X, self._t = X.take(order, -2), t.take(order, -1)
        self._kept = {0: start}

    def after(self, steps: int) -> Network:
        """The network after this many steps. Training resumes from the nearest earlier call."""
        whole("steps", steps, least=0)
        done = max(step for step in self._kept if step <= steps)
        layers = self._kept[done]
        for step in range(done, steps):
            rows = (step * len(self._batch) + self._batch) % self._t.shape[-1]
            slopes = gradients(layers, self._X.take(rows, -2), self._t.take(rows, -1), self._lam)
            layers = [
                (W - self._rate * dW, b - self._rate * db)  # (5.43)
                for (W, b), (dW, db) in zip(layers, slopes)
            ]
        self._kept[steps] = layers
        return Network([(W.copy(), b.copy()) for W, b in layers])


def _points(X: ArrayLike) -> Array:
    X = unmasked("X", X)
    if X.size == 0:
        raise ValueError(f"X is empty: its shape is {X.shape}. Give at least one point.")
    return np.stack([as_points("X", run) for run in X]) if X.ndim == 3 else as_points("X", X)


def _labels(t: ArrayLike, X: ArrayLike) -> Array:
    t, wanted = unmasked("t", t), np.shape(X)[:-1]
    if t.shape != wanted:
        raise ValueError(f"t must have one label a point, shape {wanted}, but has shape {t.shape}.")
    if not ((t == 1) | (t == -1)).all():
        raise ValueError("Every label must be +1 or −1. Use np.where(labels == first, 1, -1).")
    return t.astype(float)
