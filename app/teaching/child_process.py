"""A task in a process of its own, which never outlives the one that started it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

from app.tasks.batch import Note, Outcome, Progress, Step
from recorder.errors import InputError

Task = Callable[[Progress], Outcome]  # It must pickle: a module's function, or a partial of one.
_BELOW_NORMAL = 0x4000


class ChildProcess:
    """A task running in another process. Its owner calls `poll` until `outcome` or `failure` is set."""

    def __init__(self, task: Task) -> None:
        self.step = Step("Starting", 0, 0)
        self.outcome: Outcome | None = None
        self.failure = ""
        context = multiprocessing.get_context("spawn")  # Windows has no other, and a fork would copy Qt and the sensor.
        self._pipe, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(task, sender), daemon=True)
        self._process.start()
        self.pid = self._process.pid
        sender.close()  # So that the child's death ends the pipe.

    def poll(self) -> None:
        try:
            while not self._pipe.closed and self._pipe.poll():
                message = self._pipe.recv()
                if isinstance(message, Step):
                    self.step = message
                    continue
                self.stop()
                if isinstance(message, Outcome):
                    self.outcome = message
                else:
                    self.failure = message
        except (EOFError, OSError):
            self._process.join(1)
            self.failure = f"Its process ended with code {self._process.exitcode}. The PC may have run out of memory."
            self.stop()

    def stop(self) -> None:
        """Kill the process at once, whatever it is doing."""
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _run(task: Task, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in the terminal is for the parent to act on.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _lower_priority()

    def report(message: Step | Note) -> None:
        if isinstance(message, Step):  # The notes come with the outcome.
            sender.send(message)

    try:
        sender.send(task(report))
    except Exception as error:  # Whatever it was, the user must hear of it.
        sender.send(str(error) if isinstance(error, InputError | OSError) else repr(error))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _lower_priority() -> None:
    """Let the sensor and the window have the processor first."""
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(-1), _BELOW_NORMAL)
    else:
        os.nice(5)
