"""Work that is too slow for the window's thread."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from app.tasks.batch import Note, Step
from recorder.errors import InputError

Result = TypeVar("Result")
_Handlers = dict[type[BaseException], Callable[[Any], object]]


class Jobs:
    """Background work. The window calls `collect` on its timer, so results and failures arrive on its thread."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self.complain = complain
        self._count = ""  # Written by a job's thread, and read by the window's.
        self._executor = ThreadPoolExecutor(2, "job")
        self._running: list[tuple[str, Future[Any], Callable[[Any], object], _Handlers]] = []

    @property
    def activity(self) -> str:
        return self._running[-1][0] + self._count if self._running else ""

    def start(
        self,
        activity: str,
        work: Callable[[], Result],
        then: Callable[[Result], object] = lambda _: None,
        handlers: _Handlers | None = None,
    ) -> None:
        """Run `work` on another thread, and pass its result to `then`, or its error to that class's handler."""
        self.complain("")  # An earlier failure is being tried again, or has been passed over.
        self._running.append((activity, self._executor.submit(work), then, handlers or {}))

    def follow(self, report: Step | Note) -> None:
        """Add a task's progress to `activity`. Pass this to its `Batch`."""
        if isinstance(report, Step):
            self._count = f": {report.done + 1} of {report.total}"

    def collect(self) -> None:
        for job in [job for job in self._running if job[1].done()]:
            self._running.remove(job)
            self._count = ""
            activity, future, then, handlers = job
            if (error := future.exception()) is None:
                then(future.result())
            elif type(error) in handlers:
                handlers[type(error)](error)
            elif isinstance(error, InputError | OSError):
                self.complain(str(error))
            elif not isinstance(error, CancelledError):
                self.complain(f"{activity} failed: {error!r}")

    def finish(self) -> None:
        self._executor.shutdown()
