"""Exporting many recordings at once."""

from dataclasses import dataclass, field
from pathlib import Path

from app.commands.common.options import Format
from app.tasks.results.export import SUFFIXES, distinct_names, export, files_of, stored_analysis
from app.tasks.results.summary import SUMMARY_FILE, Row, has_mixed_models, summary_rows, write_summary
from models.analysis import Analysis, StressOptions
from models.recognition.model import Model
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.formats.elan import Video

MIXED_MODELS = "These recordings were labelled by different models, so their counts may not be comparable."


@dataclass
class StudyExport:
    export_format: Format
    destination: Path
    recordings: list[Recording]
    model: Model
    options: StressOptions = field(default_factory=StressOptions)
    labels: str | None = None
    video: Video | None = None
    _rows: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.named = list(zip(self.recordings, distinct_names(self.recordings), strict=True))
        is_one_file = self.destination.suffix.lower() in SUFFIXES.get(self.export_format, ())
        if len(self.recordings) > 1 and (is_one_file or self.video):
            raise InputError(
                f"There are {len(self.recordings)} recordings: export them to a folder, and link videos one at a time."
            )

    @property
    def summary_path(self) -> Path | None:
        if self.export_format == Format.SUMMARY and self.destination.suffix.lower() == ".csv":
            return self.destination
        return self.destination / SUMMARY_FILE if self.export_format in (Format.CSV, Format.SUMMARY) else None

    @property
    def files(self) -> list[Path]:
        own = [path for _, name in self.named for path in files_of(self.export_format, self.destination, name)]
        return [*own, self.summary_path] if self.summary_path else own

    def export_one(self, named: tuple[Recording, str], analysis: Analysis | None = None) -> dict[str, object]:
        recording, name = named
        analysis = analysis or stored_analysis(recording, name, self.model, self.options, self.labels)
        if self.export_format == Format.CSV:
            (self.destination / SUMMARY_FILE).unlink(missing_ok=True)  # It would no longer match the tables.
        export(self.export_format, self.destination, recording, analysis, self.video)
        self._rows += summary_rows(analysis)
        return {
            "recording": name,
            "kind": analysis.details.kind,
            "labels": analysis.labels.name,
            "events": len(analysis.labels.events),
        }

    def finish(self) -> str:
        """Write the summary. Returns a warning, or nothing."""
        if self.summary_path and self._rows:
            write_summary(self.summary_path, self._rows)
        return MIXED_MODELS if has_mixed_models(self._rows) else ""
