"""What a fresh or shared Windows PC does to smglive, acted out on any system."""

import json
import os
import subprocess
import sys

import pytest

WITHOUT_LIBRARY = """
import sys

class Refusing:
    def find_spec(name, *_):
        if name == {name!r}:
            raise {error}

sys.meta_path.insert(0, Refusing)
from app.__main__ import main
main()
"""


@pytest.mark.parametrize(
    ("command", "name", "error"),
    [
        ("doctor", "onnxruntime", "ImportError('DLL load failed while importing onnxruntime_pybind11_state')"),
        ("live", "numba", "OSError('Could not find/load shared object file llvmlite.dll')"),
    ],
)
def test_a_missing_visual_cpp_runtime_is_named(command, name, error):
    script = WITHOUT_LIBRARY.format(name=name, error=error)
    run = subprocess.run([sys.executable, "-c", script, command, "--json"], capture_output=True, text=True)
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    cure = json.loads(run.stdout)["checks"][2]["mend"] if command == "doctor" else run.stderr
    assert "Visual C++ Redistributable" in cure


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder as Linux does")
def test_kernels_are_cached_in_the_users_own_folder(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    subprocess.run([sys.executable, "-c", "import decoder.viterbi"], env=environment, check=True)
    assert list(tmp_path.glob("smglive/*/decoder*"))
