import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from app.tasks.batch import Outcome, Step
from app.teaching.child_process import ChildProcess
from recorder.errors import InputError


def succeed(progress):
    return Outcome({"pid": os.getpid()}, [], [])


def refuse(progress):
    raise InputError("No gestures.")


def die(progress):
    os._exit(7)


def linger(progress):
    progress(Step("Lingering", 0, 1))
    time.sleep(100)


def polled(child, condition):
    deadline = time.monotonic() + 60
    while not condition(child):
        assert time.monotonic() < deadline
        time.sleep(0.01)
        child.poll()
    return child


def test_the_outcome_comes_from_another_process():
    child = polled(ChildProcess(succeed), lambda child: child.outcome)
    assert child.outcome.result["pid"] == child.pid != os.getpid()


@pytest.mark.parametrize(("task", "words"), [(refuse, "No gestures."), (die, "ended with code 7")])
def test_a_failure_arrives_in_words(task, words):
    assert words in polled(ChildProcess(task), lambda child: child.failure).failure


@pytest.mark.parametrize("ending", ["child.stop(); os._exit(0)", "sys.exit()", "os._exit(1)"])
def test_it_ends_when_it_is_stopped_or_its_parent_quits_or_crashes(ending):
    """The child inherits the parent's output, so reading that to its end waits for both."""
    start = f"from {__name__} import *; child = polled(ChildProcess(linger), lambda child: child.step.total)"
    code = f"{start}; print(1, flush=True); {ending}"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60, cwd=Path(__file__).parents[3])
    assert ended.stdout.strip() == b"1"
