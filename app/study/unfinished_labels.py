"""The labels of a video whose window was closed before the model had reached its end."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from app.study.toml_reading import model_of, study_of
from models.analysis import detected
from models.recognition.model import load_model
from recorder.data.labels.label_set import LabelSet
from recorder.data.recording import Recording
from recorder.data.view import RecordingView
from recorder.errors import InputError

log = logging.getLogger(__name__)


def with_finished_labels(recording: Recording) -> Recording:
    """Return a recording with the labels that it would have if its window had been left open. Nothing is stored."""
    with suppress(InputError):  # One that can't be read fails where it is used.
        if recording.underlying.extras.awaits_landmarks():
            return _WithFinishedLabels(recording)
    return recording


@dataclass(frozen=True)
class _WithFinishedLabels(RecordingView):
    _found: dict[str | None, LabelSet | None] = field(default_factory=dict, compare=False, repr=False)

    def label_sets(self) -> list[LabelSet]:
        stored = self.base.label_sets()
        whole = {one.name: self._detected(one.model_hash) for one in stored if one.is_by_model and one.holes}

        def finished(labels: LabelSet) -> LabelSet:
            if (found := whole.get(labels.based_on or labels.name)) is None:
                return labels
            events = (*labels.events, *labels.lacking_from(found, labels.holes))
            return replace(labels, events=tuple(sorted(events, key=lambda event: event.start_frame)), holes=())

        return list(map(finished, stored))

    def _detected(self, model_hash: str | None) -> LabelSet | None:
        if model_hash not in self._found:
            usual = (model_of(study_of([Path(self.origin)])), load_model())
            model = next((one for one in (each.for_recording(self) for each in usual) if one.hash == model_hash), None)
            if model is None:
                log.warning(
                    "%s is only partly labelled. Open it in the window, with its model, to finish.", self.origin
                )
            self._found[model_hash] = detected(model, self.base) if model else None
        return self._found[model_hash]
