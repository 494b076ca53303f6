"""Exporting many recordings at once."""

from dataclasses import dataclass, field
from pathlib import Path

from app.tasks.summary import SUMMARY_FILE, Row, has_mixed_models, summary_rows
from app.tasks.writers import STUDY_WRITERS, WRITERS, AnalysedExport, distinct_names, stored_analysis, suffixes_of
from models.analysis import Analysis
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.export import Video
from recorder.data.recording import Recording
from recorder.errors import InputError

MIXED_MODELS = "These recordings were labelled by different models, so their counts may not be comparable."
_SUMMARY = Path(SUMMARY_FILE).stem


@dataclass
class StudyExport:
    export_format: str
    destination: Path
    recordings: list[Recording]
    model: Model
    options: StressOptions = field(default_factory=StressOptions)
    labels: str | None = None
    video: Video | None = None
    _rows: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.named = list(zip(self.recordings, distinct_names(self.recordings), strict=True))
        self._writers = [writer for writer in WRITERS if writer.format == self.export_format]
        self._study_writers = [writer for writer in STUDY_WRITERS if writer.format == self.export_format]
        self._study_files = [path for one in self._study_writers for path in one.files(self.destination, _SUMMARY)]
        is_one_file = self.destination.suffix.lower() in suffixes_of(self.export_format)
        if len(self.recordings) > 1 and (is_one_file or self.video):
            raise InputError(
                f"There are {len(self.recordings)} recordings: export them to a folder, and link videos one at a time."
            )

    @property
    def files(self) -> list[Path]:
        own = [path for _, name in self.named for one in self._writers for path in one.files(self.destination, name)]
        return own + self._study_files

    def export_one(self, named: tuple[Recording, str], analysis: Analysis | None = None) -> dict[str, object]:
        recording, name = named
        analysis = analysis or stored_analysis(recording, name, self.model, self.options, self.labels)
        export = AnalysedExport(recording, analysis.details, analysis.labels, analysis.clock, self.video, analysis)
        for writer in self._writers:
            for path in self._study_files:
                path.unlink(missing_ok=True)  # It would no longer match the recordings' own files.
            writer.write(self.destination, name, export)
        self._rows += summary_rows(analysis)
        return {
            "recording": name,
            "kind": analysis.details.kind,
            "labels": analysis.labels.name,
            "events": len(analysis.labels.events),
        }

    def finish(self) -> str:
        """Write the summary. Returns a warning, or nothing."""
        if self._rows:
            for writer in self._study_writers:
                writer.write(self.destination, _SUMMARY, self._rows)
        return MIXED_MODELS if has_mixed_models(self._rows) else ""
