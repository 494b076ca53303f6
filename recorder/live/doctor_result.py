"""One finding of `smglive doctor`."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class DoctorResult:
    name: str
    ok: bool | None  # None where an earlier failure kept it from running.
    found: str = ""
    mend: str = ""
    details: dict[str, Any] = field(default_factory=dict)
