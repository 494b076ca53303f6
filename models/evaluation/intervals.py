"""How sure a score is, where people differ more than their cases do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike


class Share(NamedTuple):
    """With its 95% interval, of which one person gives none."""

    value: float
    low: float | None = None
    high: float | None = None


def share_over_people(people: Sequence[str], right: ArrayLike, out_of: ArrayLike = 1) -> Share:
    """The sum of `right` over that of `out_of`, each having an entry per case. The person is the unit of chance."""
    person = np.unique(people, return_inverse=True)[1]
    rights, totals = (np.bincount(person, np.broadcast_to(part, person.shape)) for part in (right, out_of))
    total, count = float(totals.sum()) or 1.0, len(totals)
    share = float(rights.sum()) / total
    if count == 1:
        return Share(share)
    error = np.sqrt(((rights - share * totals) ** 2).sum() * count / (count - 1)) / total
    margin = float(scipy.stats.t.ppf(0.975, count - 1) * error)
    return Share(share, max(share - margin, 0.0), min(share + margin, 1.0))
