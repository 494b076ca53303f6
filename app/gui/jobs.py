"""Work that is too slow for the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from recorder.errors import InputError

Result = TypeVar("Result")


class Jobs:
    """The window calls `collect` on its timer, so results and failures arrive on its own thread."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._executor = ThreadPoolExecutor(2, "job")
        self._running: list[tuple[str, Future[Any], Callable[[Any], object]]] = []

    @property
    def activity(self) -> str:
        return self._running[-1][0] if self._running else ""

    def start(
        self, activity: str, work: Callable[[], Result], then: Callable[[Result], object] = lambda _: None
    ) -> None:
        self._running.append((activity, self._executor.submit(work), then))

    def collect(self) -> None:
        for job in [job for job in self._running if job[1].done()]:
            self._running.remove(job)
            activity, future, then = job
            if error := future.exception():
                self._on_failure(
                    str(error) if isinstance(error, InputError | OSError) else f"{activity} failed: {error!r}"
                )
            else:
                then(future.result())

    def finish(self) -> None:
        self._executor.shutdown()
