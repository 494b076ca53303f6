"""Fitting the paper's stress models with scikit-learn."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from models.stress.choices import Classifier
from models.stress.episodes import Episode
from models.stress.graph import GraphFeatures, Matrix, transition_counts
from models.stress.movement_features import Parts, with_movement
from recorder.errors import InputError

_MOST_SELECTED = 6
_SELECTION_FOLDS = 3
_RIDGE = 1.0


def fitted_features(
    training: Sequence[Episode],
    validation: Sequence[Episode] = (),
    *,
    sffs: bool = True,
    rest_node: bool = True,
    laplacian: bool = True,
) -> GraphFeatures:
    labels = training[0].labels
    features = GraphFeatures(labels, labels, rest_node, laplacian)
    if sffs:
        features = replace(features, selected=_selected(features, [*training, *validation]))
    return replace(features, prior=tuple(features.weights(*_counts(training)).mean(axis=0).ravel().tolist()))


def histogram_features(training: Sequence[Episode]) -> GraphFeatures:
    return GraphFeatures(training[0].labels, training[0].labels, histogram=True)


def feature_rows(features: GraphFeatures, episodes: Sequence[Episode], movement: Parts) -> Matrix:
    return np.array([with_movement(features.of(e.events, e.observed_s), movement, e.motions) for e in episodes])


def fit_classifier(
    classifier: Classifier, features: GraphFeatures, movement: Parts, training: Sequence[Episode], seed: int
) -> Any:
    states = np.array([int(episode.is_ses) for episode in training])
    if min(np.bincount(states, minlength=2)) < 2:
        raise InputError("Training needs at least two SES and two NES episodes, apart from the people it is tested on.")
    rows = feature_rows(features, training, movement)
    if not rows.std(axis=0).any():
        raise InputError("The training episodes don't differ in their gestures, so there is nothing to learn.")
    estimator = {
        Classifier.MLP: MLPClassifier((32,), solver="lbfgs", alpha=3.0, max_iter=100, random_state=seed),
        Classifier.KNN: KNeighborsClassifier(min(9, len(training) - 1)),
        Classifier.RANDOM_FOREST: RandomForestClassifier(min_samples_leaf=2, random_state=seed),
        Classifier.ADABOOST: AdaBoostClassifier(random_state=seed),
        Classifier.BAYES: GaussianNB(var_smoothing=0.1),
    }[classifier]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(StandardScaler(), estimator).fit(rows, states)


def _counts(episodes: Sequence[Episode]) -> tuple[Matrix, Matrix]:
    counts = np.array([transition_counts(episode.events, episode.labels) for episode in episodes])
    return counts, np.array([episode.observed_s / 60 for episode in episodes])


def _selected(features: GraphFeatures, episodes: Sequence[Episode]) -> tuple[str, ...]:
    """Sequential forward floating selection of classes, judged by ridge regression on held-out people."""
    used = sorted({event.label for episode in episodes for event in episode.events}, key=features.labels.index)
    people = np.unique([episode.person for episode in episodes], return_inverse=True)[1]
    if len(used) < 2 or not people.any():
        return features.labels
    counts, minutes = _counts(episodes)
    signs = np.array([1.0 if episode.is_ses else -1.0 for episode in episodes])

    def merit(_: object, columns: Matrix, __: object) -> float:
        rows = replace(features, selected=tuple(used[int(index)] for index in columns[0])).rows(counts, minutes)
        rows = np.c_[(rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-6), np.ones(len(rows))]
        error = 0.0
        for fold in range(_SELECTION_FOLDS):
            held = people % _SELECTION_FOLDS == fold
            gram = rows[~held].T @ rows[~held] + _RIDGE * rows.shape[1] * np.eye(rows.shape[1])
            error += ((rows[held] @ np.linalg.solve(gram, rows[~held].T @ signs[~held]) - signs[held]) ** 2).sum()
        return -error

    # mlxtend selects columns, and a class is not a column of the features. So each column just names a class.
    names = np.tile(np.arange(len(used), dtype=np.float64), (2, 1))
    selector = SequentialFeatureSelector(
        DummyClassifier(), (1, min(_MOST_SELECTED, len(used))), floating=True, scoring=merit, cv=0
    )
    selector.fit(names, np.arange(2))
    if merit(None, names, None) > selector.k_score_:
        return tuple(used)
    return tuple(used[index] for index in selector.k_feature_idx_)
