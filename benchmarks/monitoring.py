"""The share of one core that `live` takes, recording the demo at its own pace, from all its threads. Linux only."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from app.tasks.precompile import prepare
from benchmarks.inputs import command

SETTLING_S, MEASURED_S = 3, 20


def busy_s(process):
    user_ticks, system_ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def core_share(session, *options):
    """Qt draws off screen, in software, unless QT_QPA_PLATFORM says otherwise."""
    own_settings = {"XDG_CONFIG_HOME": str(session.parent), "XDG_DATA_HOME": str(session.parent)}
    with subprocess.Popen(
        command("live", "--source", "demo", "--record", session, *options),
        env={"QT_QPA_PLATFORM": "offscreen", **os.environ, **own_settings},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while not session.exists() and process.poll() is None:
            time.sleep(0.1)
        try:
            time.sleep(SETTLING_S)
            if process.poll() is not None:
                raise RuntimeError("smglive live ended early")
            before_s, started_s = busy_s(process), time.monotonic()
            time.sleep(MEASURED_S)
            share = (busy_s(process) - before_s) / (time.monotonic() - started_s)
        finally:
            process.terminate()
    if process.returncode:
        raise RuntimeError("smglive live failed")
    return share


def measure(_data):
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        return {
            "monitoring_core_share_headless": core_share(Path(folder, "headless.smglive"), "--headless"),
            "monitoring_core_share_window": core_share(Path(folder, "window.smglive")),
        }
