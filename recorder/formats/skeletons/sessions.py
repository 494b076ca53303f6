"""smglive's own session files, which `recorder.session` reads and writes."""

from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.session.connection import looks_like_session
from recorder.session.reader import Session


def recognise(file: File, _surroundings: Surroundings) -> Session | None:
    return Session(file) if looks_like_session(file) else None
