"""Label files of any size, as each program writes them."""

import numpy as np

from benchmarks.stored_sessions import FPS
from recorder.data.classes import SMG_CLASSES

SMG_LABELS = "Sample0001_finelabels.csv"
_BORIS = "Observation id,Source,Time offset (s),Subject,Behavior,Modifier #1,Behavior type"
_SOURCE = "o1,player #1:a.mp4,0,P1"


def gestures(frame_count, count, seed=0):
    """(class, first frame, last frame), in no order. They last up to 4 s, and those of one class never overlap."""
    random = np.random.default_rng(seed)
    each = -(-count // len(SMG_CLASSES))
    room = frame_count // each
    slots = random.permutation(each * len(SMG_CLASSES))[:count]
    firsts = 1 + slots % each * room + random.integers(room // 2, size=count)
    lasts = firsts + random.integers(min(room // 2, 4 * FPS), size=count)
    return zip(map(SMG_CLASSES.__getitem__, (slots // each).tolist()), firsts.tolist(), lasts.tolist(), strict=True)


def _s(frame):
    return f"{(frame - 1) / FPS:.3f}"


def _clock(frame):
    minutes, seconds = divmod((frame - 1) / FPS, 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"


def _boris_edges(_, gesture, first, last):
    row = f"{_SOURCE},{gesture.label},"
    return f"{row},START,{_s(first)}\n{row},STOP,{_s(last)}\n"


def _eaf(rows):
    slots, annotations = zip(*(row.split("\n", 1) for row in rows), strict=True)
    order = "\n".join(slots)
    return (
        f"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>{order}</TIME_ORDER>"
        f'<TIER TIER_ID="hands">{"".join(annotations)}</TIER></ANNOTATION_DOCUMENT>'
    )


def _eaf_row(number, gesture, *edges):
    slots = (
        f'<TIME_SLOT TIME_SLOT_ID="ts{2 * number + side}" TIME_VALUE="{1000 * (frame - 1) // FPS}"/>'
        for side, frame in enumerate(edges)
    )
    return (
        f'{"".join(slots)}\n<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" '
        f'TIME_SLOT_REF1="ts{2 * number}" TIME_SLOT_REF2="ts{2 * number + 1}">'
        f"<ANNOTATION_VALUE>{gesture.label}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
    )


def _under(header):
    return lambda rows: header + "".join(rows)


# By file name: the text of one gesture, and the file that holds such texts.
KINDS = {
    SMG_LABELS: (lambda _, g, a, b: f"{g.file_id},{a},{b}\n", _under("")),
    "table.csv": (lambda _, g, a, b: f"{g.label},{_s(a)},{_s(b)}\n", _under("label,start_s,end_s\n")),
    "quoted.csv": (lambda _, g, a, b: f'"{g.label}",{a},{b}\n', _under('"label","start_frame","end_frame"\n')),
    "boris_aggregated.csv": (
        lambda _, g, a, b: f"{_SOURCE},{g.label},,STATE,{_s(a)},{_s(b)}\n",
        _under(f"{_BORIS},Start (s),Stop (s)\n"),
    ),
    "boris_tabular.csv": (_boris_edges, _under(f"{_BORIS},Time\n")),
    "elan_rows.txt": (lambda _, g, a, b: f"hands\tP1\t{_clock(a)}\t{_clock(b)}\t{g.label}\n", _under("")),
    "elan_columns.txt": (
        lambda _, g, a, b: f"{_s(a)}\t{_s(b)}\t{g.label}\n",
        _under("Begin Time - ss.msec\tEnd Time - ss.msec\thands\n"),
    ),
    "elan.eaf": (_eaf_row, _eaf),
}


def write_label_file(path, events, most_bytes=np.inf):
    """Of the kind that its name gives, with as many of the events as fit."""
    text_of, whole = KINDS[path.name]
    rows, size = [], 200
    for number, event in enumerate(events):
        size += len(row := text_of(number, *event))
        if size > most_bytes:
            break
        rows.append(row)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(whole(rows), newline="")
    return path


def write_labels_alone(folder, events, frame_count, most_bytes=np.inf):
    """An SMG sample without its skeleton."""
    write_label_file(folder / SMG_LABELS, events, most_bytes)
    (folder / "Sample0001_data.csv").write_text(f"{frame_count},{FPS},4500\n")
    return folder
