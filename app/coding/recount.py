"""Keeping an open recording's counts and stress up to date, with the frames read as seldom as can be."""

from collections.abc import Callable
from functools import partial

from app.coding.frame_store import FrameStore
from app.coding.history import EditHistory
from app.coding.worker import Worker
from models.analysis import Analysis, PreparedRecording, prepare
from models.measures.observed import Observed
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.labels.label_set import LabelSet


class Recounter:
    """The analysis of an open recording. The frames are read in the background, and labels are counted at once."""

    def __init__(self, history: EditHistory, frames: FrameStore, worker: Worker) -> None:
        self.analysis: Analysis | None = None
        self._history = history
        self._frames = frames
        self._worker = worker
        self._prepared: PreparedRecording | None = None
        self._asked_for: tuple[object, ...] = ()  # The inputs of the newest preparation, done or under way.

    def count(self, labels: LabelSet) -> None:
        if self._prepared:
            self.analysis = self._prepared.analysis(labels)

    def needs_preparing(self, options: StressOptions) -> bool:
        """Return whether the inputs have changed, or more frames were recorded and no job is under way."""
        is_outgrown = self._worker.is_idle and self._whole_observed() is None
        return is_outgrown or self._asked_for != self._inputs(options)

    def start_preparing(
        self,
        activity: str,
        model: Model,
        options: StressOptions,
        then: Callable[[PreparedRecording], None],
        *,
        afresh: bool = False,
    ) -> None:
        def adopt(prepared: PreparedRecording) -> None:
            observed, before = prepared.observed, self._prepared
            self._prepared = prepared
            self._frames.catch_up(observed.clock)
            then(prepared)
            if not (observed.is_stored or (before and before.observed is observed)):
                self._history.keep_measures(observed.as_measures())

        self._asked_for = self._inputs(options)
        observed = None if afresh else self._whole_observed()
        work = partial(prepare, self._history.recording, model, options, afresh=afresh, observed=observed)
        self._worker.start(activity, work, adopt)

    def forget_job(self) -> None:
        """Note that another job has cancelled the preparation."""
        self._asked_for = ()

    def _inputs(self, options: StressOptions) -> tuple[object, ...]:
        saved = self._history.saved
        return self._history.recording, options, saved.details, saved.follow

    def _whole_observed(self) -> Observed | None:
        """Return what was observed, unless someone else is followed now or more frames have come."""
        if self._prepared is None or (observed := self._prepared.observed).follow != self._history.saved.follow:
            return None
        later = self._history.recording.extras.seek(observed.clock.last_number + 1)
        return observed if later is None or not len(later) else None
