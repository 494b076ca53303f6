import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import decoder
from app.gui.shell.application import saying_when_compiling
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


def test_a_kernel_sees_a_constant_that_was_changed_in_another_file(tmp_path):
    package = shutil.copytree(Path(decoder.__file__).parent, tmp_path / "decoder")
    (package / "scaled.py").write_text(
        "from decoder.factor import FACTOR\nfrom decoder.kernel import kernel\nprint(kernel(lambda: FACTOR)())\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for factor in (2, 30):
        (package / "factor.py").write_text(f"FACTOR = {factor}\n")
        printed = subprocess.check_output([sys.executable, "-m", "decoder.scaled"], cwd=tmp_path, env=environment)
        assert int(printed) == factor
