"""Sequential forward floating selection (SFFS) of the classes that are a graph's nodes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from models.stress.episodes import Episode, counts_and_minutes
from models.stress.graph import GraphFeatures, Matrix

_MOST_SELECTED = 6
_FOLDS = 3
_RIDGE = 1.0

Subset = frozenset[int]


def selected_classes(features: GraphFeatures, episodes: Sequence[Episode]) -> tuple[str, ...]:
    """Return a few classes or all that occur, whichever ridge regression does better with on held-out people."""
    used = sorted({event.label for episode in episodes for event in episode.events}, key=features.labels.index)
    people = np.unique([episode.person for episode in episodes], return_inverse=True)[1]
    if len(used) < 2 or not people.any():
        return features.labels
    counts, minutes = counts_and_minutes(episodes)
    signs = np.array([1.0 if episode.is_ses else -1.0 for episode in episodes])

    def labels(subset: Subset) -> tuple[str, ...]:
        return tuple(used[index] for index in sorted(subset))

    @cache
    def error(subset: Subset) -> float:
        return _ridge_error(replace(features, selected=labels(subset)).rows(counts, minutes), signs, people % _FOLDS)

    few = floating_search(len(used), _MOST_SELECTED, error)
    return labels(min(few, frozenset(range(len(used))), key=error))


def floating_search(count: int, most: int, error: Callable[[Subset], float]) -> Subset:
    """Search for the best set of up to `most` of `count` items. Each step adds one, then drops any that now hinder."""
    best: dict[int, Subset] = {}  # By size.
    chosen: Subset = frozenset()

    def least(subsets: Iterable[Subset]) -> Subset:
        return min(subsets, key=error)

    while len(chosen) < min(most, count):
        before = chosen
        chosen = least(before | {item} for item in range(count) if item not in before)
        best[len(chosen)] = least((best.get(len(chosen), chosen), chosen))
        while len(chosen) > 2:
            fewer = least(chosen - {item} for item in sorted(chosen & before, reverse=True))
            if error(fewer) >= min(error(chosen), error(best[len(fewer)])):
                break
            chosen = best[len(fewer)] = fewer
    return least(best.values())


def _ridge_error(rows: Matrix, signs: Matrix, folds: NDArray[np.intp]) -> float:
    rows = np.c_[(rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-6), np.ones(len(rows))]
    penalty = _RIDGE * rows.shape[1] * np.eye(rows.shape[1])
    error = 0.0
    for fold in range(_FOLDS):
        held = folds == fold
        known = rows[~held]
        weights = np.linalg.solve(known.T @ known + penalty, known.T @ signs[~held])
        error += float(((rows[held] @ weights - signs[held]) ** 2).sum())
    return error
