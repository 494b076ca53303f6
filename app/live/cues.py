"""The words that mark a moment or start a phase, whether they are typed or come from another program."""

import math

from app.live.monitor import Monitor
from app.live.protocol import EXTENSION_S
from recorder.data.details import BASELINE
from recorder.files.tables import parse_number


def take_cue(monitor: Monitor, line: str, host_s: float | None = None) -> None:
    """Anything but a phase's command is a marker. It happened at `host_s` by `time.perf_counter`, or else now."""
    command, _, rest = line.strip().partition(" ")
    match command.lower():
        case "/baseline":
            monitor.set_phase(BASELINE, host_s=host_s)
        case "/phase" if rest.strip():
            monitor.set_phase(rest.strip(), host_s=host_s)
        case "/end":
            monitor.set_phase(None, host_s=host_s)
        case "/next" if monitor.protocol:
            monitor.next_phase(host_s=host_s)
        case "/extend" if monitor.protocol:
            seconds = parse_number(rest) if rest.strip() else EXTENSION_S
            if seconds is not None and 0 < seconds < math.inf:
                monitor.extend_phase(seconds)
            else:
                monitor.notices.put(f"/extend takes a number of seconds, not {rest.strip()!r}.")
        case _:
            text = line.strip() or "marker"
            monitor.mark(text, host_s=host_s)
            monitor.notices.put(f"Marker: {text}")
