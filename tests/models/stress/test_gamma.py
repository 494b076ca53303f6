import pytest
from scipy.special import gammaincinv, gammaln

from models.stress.gamma import gamma_quantile, log_rising


@pytest.mark.parametrize("shape", [0.7, 1, 12.5, 40_000])
def test_the_gamma_functions_agree_with_scipys(shape):
    for share in (0.025, 0.975):
        assert gamma_quantile(float(shape), share) == pytest.approx(gammaincinv(shape, share), rel=1e-9)
    for count in (0, 1, 16, 17, 5000):
        assert log_rising(float(shape), count) == pytest.approx(gammaln(shape + count) - gammaln(shape), rel=1e-9)
