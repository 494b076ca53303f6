"""Excluding or adopting a session, and giving it the study's variables."""

from collections.abc import Mapping
from dataclasses import replace

from app.study.plan import Study
from app.study.saving import with_id
from recorder.data.details import Details
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.session.editing import Editor


def exclude(session: Recording, reason: str) -> None:
    if not reason.strip():
        raise InputError("An exclusion needs a reason.")
    details = session.details()
    _store(session, details, replace(details, exclusion=" ".join(reason.split())))


def include(session: Recording) -> None:
    details = session.details()
    _store(session, details, replace(details, exclusion=""))


def set_variables(session: Recording, values: Mapping[str, str]) -> None:
    """An empty value removes that variable. Those that aren't named stay as they are."""
    details = session.details()
    variables = {name: value for name, value in {**details.variables, **values}.items() if value}
    _store(session, details, replace(details, variables=variables))


def adopt(session: Recording, study: Study) -> None:
    """Make a session that was recorded in another study count in this one."""
    details = session.details()
    _store(session, details, replace(details, study_id=with_id(study).id))


def _store(session: Recording, seen: Details, wanted: Details) -> None:
    if (editor := Editor.of(session)) is None:
        raise InputError(
            f"{session.origin} can't be changed: it is zipped, read-only, damaged, or not a session. "
            "Any edit in the window, such as to its participant, makes a copy that can be, and that stands for it."
        )
    editor.edit(lambda transaction: transaction.describe(seen, wanted))
