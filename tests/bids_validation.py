"""Running the BIDS validator, offline."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def assert_valid_bids(out, tmp_path):
    validator = shutil.which("bids-validator-deno", path=Path(sys.executable).parent)
    offline = ["unshare", "-rn"]  # The validator and its runtime would otherwise look for updates.
    if not (validator and shutil.which("unshare")) or subprocess.run([*offline, "true"], check=False).returncode:
        pytest.skip("needs bids-validator-deno, and an empty network namespace to run it in")
    environment = os.environ | {"DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": str(tmp_path / "deno")}
    command = [*offline, validator, out, "--json", "--max-rows", "-1"]
    report = json.loads(subprocess.run(command, capture_output=True, env=environment, check=False).stdout)
    assert report["summary"]["dataTypes"] == ["motion"]
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []
