"""Which recordings are one person's, where codes get corrected and files get copied and renamed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from recorder.data.identity import RecordingIdentity
from recorder.data.recording import Recording
from recorder.errors import InputError


@dataclass(frozen=True)
class Stored:
    take: RecordingIdentity
    code: str  # As stored, and empty if there is none.
    path: Path  # Of its file, or of the zip that holds it.

    @property
    def recording(self) -> Recording:
        return self.take.recording


@dataclass
class Ownership:
    codes: set[str]  # Theirs now and earlier, by `code_key`.
    theirs: list[tuple[Stored, str]] = field(default_factory=list)  # Each with the reason.
    doubtful: list[tuple[Stored, str]] = field(default_factory=list)


def code_key(code: str) -> str:
    return code.strip().casefold()


def names_code(name: str, code: str) -> bool:
    """As a word of its own, so that P1 is not found in P10."""
    return re.search(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", name, re.IGNORECASE) is not None


def stored(recording: Recording) -> Stored:
    origin = Path(recording.origin)
    path = next(path for path in (origin, *origin.parents) if path.exists())
    return Stored(RecordingIdentity(recording), recording.details().participant.strip(), path)


def ownership_of(code: str, in_study: Sequence[Stored], elsewhere: Sequence[Stored]) -> Ownership:
    """Elsewhere only the frames tell, since another study has a P1 of its own."""
    found = Ownership({code_key(code)})
    coded = [one for one in in_study if code_key(one.code) == code_key(code)]
    found.theirs += [(one, f"stored as {one.code}") for one in coded]
    for one in (*in_study, *elsewhere):
        if any(one is own for own in coded):
            continue
        if originals := _matching(one, coded, RecordingIdentity.is_copy):
            copy_of = f"the same take as {originals[0].recording.name}"
            if code_key(one.code) in ("", code_key(code)):
                found.theirs.append((one, copy_of))
            elif _has_older_code(one, originals, coded, in_study):
                found.theirs.append((one, f"{copy_of}, under the older code {one.code}"))
                found.codes.add(code_key(one.code))
            else:
                found.doubtful.append((one, f"{copy_of}, but stored as {one.code}, who may be someone else"))
        elif played := _matching(one, coded, RecordingIdentity.rehearses):
            found.doubtful.append((one, f"a rehearsal that plays {played[0].recording.name}"))
        elif not one.code and names_code(one.recording.name, code) and any(one is own for own in in_study):
            found.doubtful.append((one, "named like them, with no code stored"))
    return found


def _has_older_code(copy: Stored, originals: Sequence[Stored], coded: Sequence[Stored], all_: Sequence[Stored]) -> bool:
    """The other way round, it would be someone else's session, first recorded under this person's code by mistake."""
    namesakes = [one for one in all_ if code_key(one.code) == code_key(copy.code)]
    return (
        all(_matching(one, coded, RecordingIdentity.is_copy) for one in namesakes)
        and not any(names_code(one.recording.name, originals[0].code) for one in namesakes)
        and max(_changed_ns(one) for one in (copy, *namesakes)) < max(map(_changed_ns, originals))
    )


def _changed_ns(one: Stored) -> int:
    return one.path.stat().st_mtime_ns


def _matching(
    one: Stored, others: Sequence[Stored], match: Callable[[RecordingIdentity, RecordingIdentity], bool]
) -> list[Stored]:
    found = []
    for other in others:
        with suppress(InputError):
            found += [other] if match(one.take, other.take) else []
    return found
