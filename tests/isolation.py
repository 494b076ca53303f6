"""An empty network namespace, for tests of whatever opens sockets or must not."""

import shutil
import subprocess

import pytest

ISOLATED = ["unshare", "--user", "--map-root-user", "--net"]
WITH_LOOPBACK = [*ISOLATED, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def require(command, reason):
    if not shutil.which(command[0]) or subprocess.call([*command, "true"]):
        pytest.skip(reason)
