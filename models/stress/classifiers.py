"""Fitting the paper's stress models with scikit-learn."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import ThreadpoolController

from models.stress.choices import Classifier
from models.stress.episodes import Episode, counts_and_minutes
from models.stress.graph import GraphFeatures, Matrix
from models.stress.movement_features import Parts, with_movement
from models.stress.selection import selected_classes
from recorder.errors import InputError

_THREAD_POOLS = ThreadpoolController()  # Finding them takes longer than some of the fits.


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit linear algebra to one thread. Here more are slower, and make the last bits depend on the computer."""
    with _THREAD_POOLS.limit(limits=1):
        yield


@one_thread()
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
        features = replace(features, selected=selected_classes(features, [*training, *validation]))
    prior = features.weights(*counts_and_minutes(training)).mean(axis=0)
    return replace(features, prior=tuple(prior.ravel().tolist()))


def histogram_features(training: Sequence[Episode]) -> GraphFeatures:
    return GraphFeatures(training[0].labels, training[0].labels, histogram=True)


def features_for(classifier: Classifier, training: Sequence[Episode], validation: Sequence[Episode]) -> GraphFeatures:
    return histogram_features(training) if classifier == Classifier.BAYES else fitted_features(training, validation)


def feature_rows(features: GraphFeatures, episodes: Sequence[Episode], movement: Parts) -> Matrix:
    if features.histogram:
        rows = np.array([features.of(episode.events, episode.observed_s) for episode in episodes])
    else:
        rows = features.rows(*counts_and_minutes(episodes))
    return np.array([with_movement(row, movement, e.motions) for row, e in zip(rows, episodes, strict=True)])


@one_thread()
def fit_classifier(
    classifier: Classifier, features: GraphFeatures, movement: Parts, training: Sequence[Episode], seed: int
) -> Any:
    states = np.array([int(episode.is_ses) for episode in training])
    if min(np.bincount(states, minlength=2)) < 2:
        raise InputError("Training needs at least two SES and two NES episodes, apart from the people it is tested on.")
    rows = feature_rows(features, training, movement)
    if not np.ptp(rows, axis=0).any():
        raise InputError("The training episodes don't differ in their gestures, so there is nothing to learn.")
    estimator = {
        Classifier.MLP: MLPClassifier((32,), solver="lbfgs", alpha=3.0, max_iter=100, random_state=seed),
        Classifier.KNN: KNeighborsClassifier(min(9, len(training) - 1)),
        Classifier.RANDOM_FOREST: RandomForestClassifier(min_samples_leaf=2, random_state=seed),
        Classifier.ADABOOST: AdaBoostClassifier(random_state=seed),
        Classifier.BAYES: GaussianNB(var_smoothing=0.1),
    }[classifier]
    quietly = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with quietly, config_context(skip_parameter_validation=True):  # Or each tree of an ensemble checks them again.
        return make_pipeline(StandardScaler(), estimator).fit(rows, states)
