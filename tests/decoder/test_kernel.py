import logging

import numpy as np

from app.gui.application import saying_when_compiling
from decoder.kernel import COMPILING, kernel


def doubled(values):
    return np.full(2, 2 * values[0])


def test_only_a_kernel_that_is_not_cached_is_announced(tmp_path, monkeypatch, caplog, qapp):
    def notices():
        return [widget.text() for widget in qapp.topLevelWidgets() if widget.isVisible() and hasattr(widget, "text")]

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    caplog.set_level(logging.INFO, "decoder")
    for expected in ([COMPILING], []):
        with saying_when_compiling():
            assert kernel(doubled)(np.array([4.0])).tolist() == [8, 8]
            assert notices() == expected
        assert notices() == []
