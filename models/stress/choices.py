"""The names by which a user picks a stress classifier and a way to test it."""

from enum import StrEnum


class Split(StrEnum):
    SUBJECT_INDEPENDENT = "smg"
    SEMI_INDEPENDENT = "smg-semi"
    LEAVE_ONE_OUT = "loso"


class Classifier(StrEnum):
    """The stress classifiers. All but the last are WSGN."""

    MLP = "mlp"
    KNN = "knn"
    RANDOM_FOREST = "forest"
    ADABOOST = "adaboost"
    BAYES = "bayes"


class Gestures(StrEnum):
    LABELLED = "labelled"
    DETECTED = "detected"
