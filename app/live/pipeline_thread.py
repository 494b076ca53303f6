"""The pipeline's thread."""

import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from app.live.run import LiveRun
from models.pipeline import Pipeline, Update
from models.recognition.model import Model
from recorder.data.frames import Frames
from recorder.data.measures import Measures, ModelOutput
from recorder.data.recording import Interruption
from recorder.live.ring import RingReader

_MOST_FAILURES_IN_A_ROW = 3
_RECOVERED_FRAMES = 30
_UNAFFECTED = "Recording is not affected"


class PipelineThread:
    """Labels each take with a fresh pipeline. A failure costs labels, never frames.

    The monitor appends to `takes` and this thread pops them. Every other field is set by this thread alone.
    """

    def __init__(
        self, model: Model, reader: RingReader, problems: queue.SimpleQueue[str], repeat: Iterable[Interruption] = ()
    ) -> None:
        self.takes: deque[LiveRun] = deque()  # Those still to begin.
        self.has_given_up = False
        self._model = model
        self._reader = reader
        self._problems = problems
        self._repeat = list(repeat)
        self._failures = self._good_frames = 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pipeline", daemon=True)

    @property
    def skipped(self) -> int:
        return self._reader.overrun

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Label what is left in the ring, unless the pipeline has stalled."""
        self._stop.set()
        position = None
        while self._thread.is_alive() and position != self._reader.position:
            position = self._reader.position
            self._thread.join(timeout=3)

    def _run(self) -> None:
        try:
            self._begin(self.takes.popleft())
            while True:
                is_last_round = self._stop.is_set()
                frames = self._reader.read(timeout_s=0.05)
                # A take is queued before its first frame is written, so looking after the read misses none.
                while self.takes and self.takes[0].position <= self._reader.position:
                    older = max(len(frames) - (self._reader.position - self.takes[0].position), 0)
                    self._label(frames[:older])
                    self._end()
                    self._begin(self.takes.popleft())
                    frames = frames[older:]
                self._label(frames)
                if is_last_round and not len(frames):
                    return self._end()
        except Exception as error:
            self._give_up(error)
        finally:
            self._reader.closed = True

    def _begin(self, take: LiveRun) -> None:
        self._take = take
        self._pipeline = Pipeline(self._model, take.stress)
        self._failures = 0
        self.has_given_up = False
        self._label(take.backlog)

    def _end(self) -> None:
        if not self.has_given_up:
            self._publish(self._pipeline.finish())
        if self._take.writer:
            self._take.writer.end_labels(None if self.has_given_up else self._measures())

    def _measures(self) -> Measures:
        take, model = self._take, self._model
        findings = ModelOutput(model.hash, tuple(take.events), tuple(take.postures) if model.knows_postures else None)
        return replace(take.stress.observed.as_measures(), findings=findings)

    def _label(self, frames: Frames) -> None:
        if not len(frames) or self.has_given_up:
            return
        take = self._take
        first, last = int(frames["number"][0]), int(frames["number"][-1])
        if first > take.labelled_frame + 1:
            self._note(Interruption(take.labelled_frame + 1, first - 1, restarted=False))
        try:
            for part in self._as_before(frames):
                self._publish(self._pipeline.push(part))
        except Exception as error:
            self._recover(error, first, last)
        else:
            self._good_frames += len(frames)
        take.labelled_frame = last
        take.labelled_s = float(frames["time_s"][-1])
        if take.writer:
            take.writer.labelled_frame = last

    def _as_before(self, frames: Frames) -> Iterator[Frames]:
        """In a replay, skip and restart wherever the live pipeline did."""
        while self._repeat and len(frames) and self._repeat[0].first_frame <= frames["number"][-1]:
            first, last, restarted = self._repeat[0]
            yield frames[frames["number"] < first]
            if restarted:
                self._pipeline.restart()
            frames = frames[frames["number"] > last]
            if len(frames):
                del self._repeat[0]
        yield frames

    def _recover(self, error: Exception, first: int, last: int) -> None:
        self._failures = 1 if self._good_frames >= _RECOVERED_FRAMES else self._failures + 1
        self._good_frames = 0
        self._take.provisional = None
        self._pipeline.restart()
        self._note(Interruption(first, last, restarted=True))
        if self._failures < _MOST_FAILURES_IN_A_ROW:
            self._problems.put(f"Labelling failed at frame {first} and has restarted: {error!r}. {_UNAFFECTED}.")
        else:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self.has_given_up = True
        self._problems.put(f"Labelling has stopped: {error!r}. {_UNAFFECTED}, and can be analysed afterwards.")

    def _note(self, interruption: Interruption) -> None:
        if self._take.writer:
            self._take.writer.add_interruption(interruption)

    def _publish(self, update: Update) -> None:
        take = self._take
        take.events += update.events
        take.readings += update.readings
        if update.events and take.writer:
            take.writer.add_events(update.events)
        take.postures += update.postures
        take.posture = self._pipeline.posture
        take.provisional = self._pipeline.provisional
