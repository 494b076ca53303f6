"""Which of a label file's annotations are meant, and which classes. What would take a guess becomes a question."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum
from functools import cache
from unicodedata import normalize

from app.tasks.batch import listed
from recorder.data.annotations import GESTURES, MARKERS, NOTES, PHASES, Annotation, LabelFile, TimeBase, Unit
from recorder.data.classes import Classes
from recorder.data.labels import name_key
from recorder.data.spans import Span
from recorder.errors import InputError
from recorder.files.tables import parse_number
from recorder.formats.table import label_named

SKIP = "skip"
SKIPPED = ""  # No class can have this label, whereas one could be called skip.
_EMPTY = "(empty)"


@dataclass(frozen=True)
class Answers:
    """What the user has said about a file."""

    observation: str | None = None
    tiers: Sequence[str] = ()
    subjects: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # From the file's, or a tier's name, to a class or SKIP.
    unit: Unit | None = None
    times: TimeBase | None = None
    offset_s: float | None = None  # The file's time when the recording began. It overrides `times`.
    covers: Sequence[Span] = ()  # The recording's seconds that were coded. None given means all.


class Topic(StrEnum):
    """Each is named after the field of `Answers` that settles it."""

    OBSERVATION = "observation"
    TIERS = "tiers"
    SUBJECTS = "subjects"
    LABELS = "labels"
    UNIT = "unit"
    TIMES = "times"
    OFFSET = "offset_s"


_OPTIONS = {
    Topic.OBSERVATION: "--observation NAME",
    Topic.TIERS: "--tier NAME, once for each",
    Topic.SUBJECTS: "--subject NAME, once for each",
    Topic.LABELS: "--map LABEL=CLASS, once for each",
    Topic.UNIT: "--unit",
    Topic.TIMES: "--times",
    Topic.OFFSET: "--offset SECONDS, the file's time when the recording began",
}


@dataclass(frozen=True)
class Question:
    topic: Topic
    text: str
    found: Mapping[str, int] = field(default_factory=dict)  # The file's names, with how many annotations have each.
    options: Sequence[str] = ()  # The possible answers, where they are not those names.
    suggested: Mapping[str, str] = field(default_factory=dict)  # For a label that resembles a class.


class QuestionError(InputError):
    """Ask it, add the answer to `Answers`, and try again. Nothing has been stored."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question

    def __str__(self) -> str:
        """With the option that answers it."""
        question = self.question
        hints = {name: f", perhaps {label}" for name, label in question.suggested.items()}
        found = [f"  {name!r} ({count}){hints.get(name, '')}" for name, count in question.found.items()]
        choices = f", choosing from {', '.join(question.options)}" if question.options else ""
        return "\n".join([question.text, *found, f"Answer with {_OPTIONS[question.topic]}{choices}."])


def chosen(
    file: LabelFile, recording_name: str, participant: str, answers: Answers, notes: list[str]
) -> Sequence[Annotation]:
    """Those of one observation, on the wanted tiers, about the wanted subjects."""
    annotations = file.annotations
    observations = _counts(annotations, "observation")
    wanted = [answers.observation] if answers.observation else []
    if len(observations) > 1:
        wanted = wanted or [name for name in observations if _key(name) == _key(recording_name)]
    annotations = _only(annotations, "observation", wanted, Topic.OBSERVATION, notes)
    tiers = answers.tiers
    if file.exported and not tiers:
        annotations = [one for one in annotations if _kind(one.tier) not in (NOTES, PHASES, MARKERS)]
        if len(annotations) < len(file.annotations):
            notes.append(f"The tiers {NOTES}, {PHASES} and {MARKERS} are not labels, and the session keeps its own.")
        if all(_kind(one.tier) == GESTURES for one in annotations):
            tiers = list(_counts(annotations, "tier"))
    annotations = _only(annotations, "tier", tiers, Topic.TIERS, notes)
    subjects = _counts(annotations, "subject")
    is_of_another = participant and subjects and _key(participant) not in map(_key, subjects)
    if file.exported and is_of_another and not answers.subjects:
        text = f"It was exported for {listed(list(subjects))}, and this recording is of {participant}. Is it theirs?"
        raise QuestionError(Question(Topic.SUBJECTS, text, subjects))
    return _only(annotations, "subject", answers.subjects, Topic.SUBJECTS, notes)


def class_of_each(
    annotations: Sequence[Annotation], file: LabelFile, classes: Classes, answers: Answers
) -> list[str | None]:
    """Return each annotation's class, or SKIPPED, or None where it is unknown."""
    mapped = {_key(name): _target(target, classes) for name, target in answers.labels.items()}

    @cache
    def class_of(text: str, modifiers: str, tier: str) -> str | None:
        for name in (full_name(text, modifiers), text):
            if _key(name) in mapped:
                return mapped[_key(name)]
        # Another program's code 3 need not be our class 3.
        is_meaningful = file.has_class_numbers or parse_number(text) is None
        own = label_named(text or tier, classes) if is_meaningful else None
        return own or (mapped.get(_key(tier)) if tier else None)

    return [class_of(one.text, one.modifiers, one.tier) for one in annotations]


def labels_question(found: Mapping[str, int], classes: Classes) -> Question:
    names = {text.casefold(): gesture.label for gesture in classes for text in (gesture.label, gesture.name)}
    close = {name: get_close_matches(name.casefold(), names, 1, 0.7) for name in list(found)[:200]}
    suggested = {name: names[matches[0]] for name, matches in close.items() if matches}
    options = [*(gesture.label for gesture in classes), SKIP]
    return Question(Topic.LABELS, "These labels are none of the classes.", found, options, suggested)


def with_counts(counts: Mapping[str, int]) -> str:
    return listed([f"{name!r} ({count})" for name, count in counts.items()], 40)


def full_name(text: str, modifiers: str) -> str:
    return "|".join(filter(None, (text, modifiers))) or _EMPTY


def _kind(tier: str) -> str:
    """Of a tier that smglive exported, without its number."""
    return tier.rstrip(" 0123456789")


def _counts(annotations: Sequence[Annotation], attribute: str) -> dict[str, int]:
    return Counter(name for one in annotations if (name := getattr(one, attribute)))


def _only(
    annotations: Sequence[Annotation], attribute: str, wanted: Sequence[str], topic: Topic, notes: list[str]
) -> Sequence[Annotation]:
    """An annotation that names no tier or subject belongs with any."""
    found = _counts(annotations, attribute)
    keys = set(map(_key, wanted))
    if absent := [name for name in wanted if _key(name) not in map(_key, found)]:
        raise InputError(f"Nothing in it is of the {attribute} {absent[0]!r}. It has: {with_counts(found) or 'none'}.")
    if not wanted and len(set(map(_key, found))) > 1:
        raise QuestionError(Question(topic, f"It has several {attribute}s. Which are wanted?", found))
    others = {name: count for name, count in found.items() if keys and _key(name) not in keys}
    if others:
        notes.append(f"Left out, as of another {attribute}: {with_counts(others)}.")
    return [one for one in annotations if getattr(one, attribute) not in others]


def _target(name: str, classes: Classes) -> str:
    label = SKIPPED if _key(name) == SKIP else label_named(name, classes)
    if label is None:
        raise InputError(f"{name!r} is no class. Choose {SKIP} or one of {', '.join(one.label for one in classes)}.")
    return label


def _key(name: str) -> str:
    """An accent may be typed in one way and stored in another."""
    return name_key(normalize("NFKC", name))
