"""The default estimate: how much likelier a count of gestures is under SES than under NES.

A person's rate under NES is Gamma-distributed, stress multiplies it by a ratio that differs between
people, and counts come in bursts. The integrals are sums over a grid of log rates. docs/stress.md has more.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv, gammaln

# The SMG paper's table 2: micro-gestures per person, in 6.1 minutes of each state.
NES_MEAN, NES_SD, SES_MEAN, PAIRED_SD, STATE_MINUTES = 24.50, 20.87, 38.58, 19.2, 6.1
GAMMA_SHAPE = 1.46
# The variance of counts over their mean, within one SMG subject.
BURSTINESS = 1.4
# A detector finds between as many gestures as there are and, like the paper's own, 1.4 times as many.
_DETECTOR_FACTOR, _DETECTOR_LOG_SD = math.sqrt(1.4), 0.35
_FALSE_ALARMS_PER_MIN = 0.3
_DRIFT_LOG_SD = 0.1  # Between two phases in the same state.

_STEP = 0.04
_RATES = np.exp(np.arange(math.log(0.01), math.log(300), _STEP))  # Per minute.
_SHIFTS = np.arange(-40, 41) * _STEP

Weights = NDArray[np.float64]


class Count(NamedTuple):
    gestures: int
    minutes: float


def ratio_variance() -> float:
    """The variance of the SES/NES ratio that gives the paired differences the paper's SD."""
    mean_square = NES_MEAN**2 + NES_SD**2 - BURSTINESS * NES_MEAN
    from_people = PAIRED_SD**2 + (SES_MEAN - NES_MEAN) ** 2 - BURSTINESS * (NES_MEAN + SES_MEAN)
    return from_people / mean_square - (SES_MEAN / NES_MEAN - 1) ** 2


def _scaling(log_mean: float, log_sd: float) -> Weights:
    """Convolving with this multiplies a rate by a log-normal factor."""
    weights: Weights = np.exp(-0.5 * ((_SHIFTS - log_mean) / log_sd) ** 2)
    return weights / float(weights.sum())


_RATIO_LOG_VARIANCE = math.log1p(ratio_variance() / (SES_MEAN / NES_MEAN) ** 2)
_UNDER_SES = _scaling(math.log(SES_MEAN / NES_MEAN) - _RATIO_LOG_VARIANCE / 2, math.sqrt(_RATIO_LOG_VARIANCE))
_UNDER_NES = _scaling(0.0, _DRIFT_LOG_SD)
_PAPER_GROUP = np.convolve(
    _RATES**GAMMA_SHAPE * np.exp(-GAMMA_SHAPE * _RATES * STATE_MINUTES / NES_MEAN),
    _scaling(math.log(_DETECTOR_FACTOR), _DETECTOR_LOG_SD),
    "same",
)


def ses_probability(count: Count, baseline: Count | None = None, *, paper_classes: bool = True) -> float:
    """From even odds. Other classes than the paper's have no group to compare with, and need a baseline."""
    under_ses, under_nes = _rate_weights(baseline, paper_classes)
    likelihood = _likelihood(count)
    ses, nes = float(under_ses @ likelihood), float(under_nes @ likelihood)
    return ses / (ses + nes)


def rate_interval(count: Count) -> tuple[float, float]:
    """The 95% interval of the rate per minute, widened for bursts."""
    independent = count.gestures / BURSTINESS
    low = float(gammaincinv(independent, 0.025)) if count.gestures else 0.0
    return low * BURSTINESS / count.minutes, float(gammaincinv(independent + 1, 0.975)) * BURSTINESS / count.minutes


@lru_cache(maxsize=8)
def _rate_weights(baseline: Count | None, paper_classes: bool) -> tuple[Weights, Weights]:
    person = _PAPER_GROUP if paper_classes else np.ones(len(_RATES))
    if baseline:
        person = person * _likelihood(baseline)
    # The floor keeps a count far from both states from dividing zero by zero; such a count keeps its side.
    floor = 1e-30 * person.max()
    above = _RATES[person.argmax()] < _RATES
    return np.convolve(person, _UNDER_SES, "same") + floor * above, np.convolve(
        person, _UNDER_NES, "same"
    ) + floor * ~above


def _likelihood(count: Count) -> Weights:
    """Negative binomial at each rate, with a variance of `BURSTINESS` times its mean."""
    size = (_RATES + _FALSE_ALARMS_PER_MIN) * count.minutes / (BURSTINESS - 1)
    log_likelihood = gammaln(count.gestures + size) - gammaln(size) - size * math.log(BURSTINESS)
    likelihood: Weights = np.exp(log_likelihood - log_likelihood.max())
    return likelihood
