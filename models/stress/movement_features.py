"""Movement and stillness as inputs of a stress model, after those of its graph."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from models.measures.movement import BodyPart, Motions
from models.stress.graph import Matrix

Parts = tuple[BodyPart, ...]


def with_movement(row: Matrix, parts: Parts, motions: Motions) -> Matrix:
    """Append the movement of `parts`, which must have been seen. Still spells are skewed, so their log is used."""
    own = filter(None, (motions[part] for part in parts))
    return np.hstack([row, *((speed, share, math.log1p(spell_s or 0)) for speed, share, spell_s in own)])


def seen_in_all(motions: Sequence[Motions]) -> Parts:
    return tuple(part for part in BodyPart if all(own.get(part) for own in motions))


def reads_legs(parts: Parts) -> bool:
    """Return whether a model reads the legs. One without their movement is for people at a desk, and ignores them."""
    return not parts or BodyPart.LEGS in parts


def unseen(parts: Iterable[BodyPart], motions: Motions) -> str:
    """Name the parts of the body that were not seen."""
    return " and ".join(part for part in parts if not motions.get(part))
