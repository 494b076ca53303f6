"""What the rate model needs of the Gamma function. Loading scipy.special for it took a sixth of a short analysis."""

import math

from decoder.kernel import kernel

_MOST_FACTORS = 16  # So few that their product can't overflow.


@kernel
def log_rising(start: float, count: int) -> float:
    """log Γ(start + count) − log Γ(start). For the usual few factors, their product is quicker."""
    if count > _MOST_FACTORS:
        return math.lgamma(start + count) - math.lgamma(start)
    product = 1.0
    for step in range(count):
        product *= start + step
    return math.log(product)


@kernel
def gamma_quantile(shape: float, share: float) -> float:
    """The value below which that share of a Gamma distribution with a scale of 1 lies, by bisection."""
    low, high = 0.0, shape + 10 * math.sqrt(shape) + 10
    while high - low > 1e-14 * high:
        middle = (low + high) / 2
        if _share_below(shape, middle) < share:
            low = middle
        else:
            high = middle
    return high


@kernel
def _share_below(shape: float, value: float) -> float:
    """The regularised lower incomplete Gamma function, by its power series."""
    term = total = 1.0
    divisor = shape
    while term > 1e-17 * total:
        divisor += 1
        term *= value / divisor
        total += term
    return total * math.exp(shape * math.log(value) - value - math.lgamma(shape + 1))
