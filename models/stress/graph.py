"""The paper's weighted spectral graph network (WSGN): an episode as a graph of its gestures."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event

# A quarter of SMG's gestures follow the last within four frames. Those don't pass through rest.
_RUNS_ON_S = 5.5 / 28

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class GraphFeatures:
    """How an episode becomes a row of numbers. Rest, where it is a node, comes last."""

    labels: tuple[str, ...]  # The classes that are nodes; others count as rest.
    rest_node: bool = True
    laplacian: bool = True
    histogram: bool = False  # Only the rate of each class: the paper's baseline.
    prior: tuple[float, ...] = ()  # The training set's mean transitions per minute, flattened.
    prior_minutes: float = 0.25

    def of(self, events: Sequence[Event], observed_s: float) -> Matrix:
        minutes = observed_s / 60
        if self.histogram:
            return np.array([sum(event.label == label for event in events) / minutes for label in self.labels])
        counts = transition_counts(events, self.labels, rest_node=self.rest_node)
        prior = np.reshape(self.prior, counts.shape) if self.prior else 0.0
        weights = (counts + self.prior_minutes * prior) / (minutes + self.prior_minutes)
        if not self.laplacian:
            return weights.ravel()
        # Eigenvalues forget which gesture was made and in what order, so the degrees and directed edges stay.
        matrix = laplacian(weights)
        return np.concatenate([np.linalg.eigvalsh(matrix), matrix.diagonal(), weights.ravel()])


def transition_counts(events: Sequence[Event], labels: Sequence[str], *, rest_node: bool = True) -> Matrix:
    """`[from, to]`. Each gesture has an edge to the next one, and a pause between them adds edges through rest."""
    rest = len(labels)
    counts = np.zeros((rest + 1, rest + 1))
    kept = [(labels.index(event.label), event) for event in events if event.label in labels]
    if kept:
        counts[rest, kept[0][0]] += 1
        counts[kept[-1][0], rest] += 1
    for (source, before), (target, after) in pairwise(kept):
        counts[source, target] += 1
        if after.start_s - before.end_s > _RUNS_ON_S:
            counts[source, rest] += 1
            counts[rest, target] += 1
    return counts if rest_node else counts[:rest, :rest]


def laplacian(weights: Matrix) -> Matrix:
    """N W Nᵀ, for the signed incidence matrix N and the diagonal matrix W of edge weights."""
    both_ways = weights + weights.T
    matrix: Matrix = np.diag(both_ways.sum(axis=1)) - both_ways
    return matrix
