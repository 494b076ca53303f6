"""An ELAN annotation file."""

import logging
import mimetypes
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pympi import Eaf

from recorder.data.details import Details
from recorder.data.labels import LabelSet
from recorder.errors import InputError
from recorder.files.writing import whole_file

log = logging.getLogger(__name__)

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKER_MS = 100
_VOCABULARY = "gestures"


@dataclass(frozen=True)
class Video:
    """A film of the session, in which the first marker with the text `marker` is seen at `marker_s`."""

    path: Path
    marker: str | None = None
    marker_s: float = 0.0

    def lead_s(self, details: Details) -> float:
        """How long before the recording the film began."""
        if self.marker is None:
            return 0.0
        for marker in details.markers:
            if marker.text.casefold() == self.marker.casefold():
                return self.marker_s - marker.time_s
        known = ", ".join(repr(marker.text) for marker in details.markers) or "none"
        raise InputError(f"There is no marker {self.marker!r} to align the video by. The markers are: {known}.")


def write_elan(path: Path, labels: LabelSet, details: Details, video: Video | None = None) -> None:
    document = Eaf(author="smglive")
    document.remove_tier("default")
    lead_ms = round(1000 * video.lead_s(details)) if video else 0
    if video:
        if not video.path.is_file():
            raise InputError(f"{video.path} does not exist.")
        mimetype = mimetypes.guess_type(video.path.name)[0] or "video/*"
        document.add_linked_file(video.path.resolve().as_uri(), mimetype=mimetype, time_origin=max(lead_ms, 0) or None)
    for key, value in (
        ("labels", labels.name),
        ("model_hash", labels.model_hash),
        ("kind", details.kind.mark or details.kind),
    ):
        document.add_property(f"smglive.{key}", _xml_text(str(value or "")))

    document.add_language("und", "http://cdb.iso.org/lg/CDB-00130975-001", "undetermined (und)")
    document.add_controlled_vocabulary(_VOCABULARY)
    for gesture in labels.classes:
        document.add_cv_entry(
            _VOCABULARY, f"class{gesture.file_id}", [(_xml_text(gesture.label), "und", _xml_text(gesture.name))]
        )
    document.add_linguistic_type(
        "gesture",
        param_dict={
            "LINGUISTIC_TYPE_ID": "gesture",
            "TIME_ALIGNABLE": "true",
            "GRAPHIC_REFERENCES": "false",
            "CONTROLLED_VOCABULARY_REF": _VOCABULARY,
        },
    )

    phases = [(p.start_s, p.end_s, f"{p.name} ({p.condition})" if p.condition else p.name) for p in details.phases]
    tiers = {
        "gestures": ("gesture", [(event.start_s, event.end_s, event.label) for event in labels.events]),
        "phases": ("default-lt", phases),
        "markers": ("default-lt", [(m.time_s, m.time_s + _MARKER_MS / 1000, m.text) for m in details.markers]),
    }
    for name, (tier_type, spans) in tiers.items():
        # ELAN can skip the start of a film but not delay it, so for a late film the times move instead.
        for number, lane in enumerate(_lanes(spans, min(lead_ms, 0), path), start=1):
            tier = name if number == 1 else f"{name} {number}"
            document.add_tier(tier, ling=tier_type, part=_xml_text(details.participant) or None)
            for annotation in lane:
                document.add_annotation(tier, *annotation)
    with whole_file(path) as scratch:
        document.to_file(str(scratch))


def _lanes(spans: Iterable[tuple[float, float, str]], shift_ms: int, path: Path) -> list[list[tuple[int, int, str]]]:
    """Annotations on one tier may not overlap, so those that do go to further tiers."""
    lanes: list[list[tuple[int, int, str]]] = [[]]
    for start_s, end_s, text in sorted(spans):
        start, end = round(1000 * start_s) + shift_ms, round(1000 * end_s) + shift_ms
        if end < 0:
            log.warning("%s leaves out %r at %.1f s, which ends before the video starts.", path, text, start_s)
            continue
        start = max(start, 0)
        lane = next((lane for lane in lanes if not lane or lane[-1][1] <= start), None)
        if lane is None:
            lanes.append(lane := [])
        lane.append((start, max(end, start + 1), _xml_text(text)))
    return lanes


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
