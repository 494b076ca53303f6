"""`joints[frame, joint, xyz]` written as other recorders write them."""

import numpy as np

from recorder.data.skeleton import Joint

NAMES = [joint.name.title().replace("_", "") for joint in Joint]
V1_NAMES = ["HipCenter", "Spine", "ShoulderCenter", *NAMES[3:20]]


def text_of(values):
    return [f"{value:.9g}" for value in values.ravel().tolist()]


def side_first(name):
    return next((side + name.removesuffix(side) for side in ("Left", "Right") if name.endswith(side)), name)


def named(joints, spell="{}{}".format, stamps=None, time="Time", order=range(25), separator=",", names=NAMES):
    header = [spell(names[joint], axis) for joint in order for axis in "XYZ"]
    rows = [header, *(text_of(pose[list(order)]) for pose in joints)]
    if stamps is not None:
        rows = [[str(stamp), *row] for stamp, row in zip([time, *stamps], rows, strict=True)]
    return "".join(separator.join(row) + "\n" for row in rows)


def plain(joints, stamps=None, states=None, separator=",", end=""):
    rows = []
    for index, pose in enumerate(joints):
        row = [] if stamps is None else [str(stamps[index])]
        for joint, position in enumerate(pose):
            row += text_of(position) + ([] if states is None else [str(np.broadcast_to(states, len(pose))[joint])])
        rows.append(separator.join(row) + end + "\n")
    return "".join(rows)


def row_per_joint(joints, stamps, names=NAMES, header="Time,Joint,X,Y,Z,State\n"):
    return header + "".join(
        f"{stamp},{name},{','.join(text_of(position))},2\n"
        for stamp, pose in zip(stamps, joints, strict=True)
        for name, position in zip(names, pose, strict=True)
    )


def ntu(frames):
    """Each frame maps tracking IDs to poses."""
    lines = [str(len(frames))]
    for bodies in frames:
        lines.append(str(len(bodies)))
        for tracking_id, pose in bodies.items():
            lines += [f"{tracking_id} 0 1 1 1 1 0 0.02 0.05 2", "25"]
            lines += [f"{' '.join(text_of(joint))} 277.4 191.8 1036.2 519.1 -0.2 0.05 0.9 -0.1 2" for joint in pose]
    return "\n".join(lines) + "\n"


def every_layout(joints):
    """At 30 fps, by file name. Those named `untimed` need to be told so."""
    seconds = np.arange(len(joints)) / 30
    ticks = (89_810_293_609 + seconds * 1e7).round().astype(np.int64)
    milliseconds = (seconds * 1000).astype(int)
    clock = [f"23:59:{57 + s:06.3f}" if s < 3 else f"00:{int(s - 3) // 60:02}:{(s - 3) % 60:06.3f}" for s in seconds]
    shuffled = np.random.default_rng(0).permutation(25)
    return {
        "seconds.csv": named(joints, stamps=seconds),
        "ticks.csv": "Subject: 4\nDate: 1 May\n\n" + named(joints, "{}_{}".format, ticks, "RelativeTime", shuffled),
        "milliseconds.tsv": named(joints, lambda j, a: f"{j}.{a.lower()}", milliseconds, "timestamp", separator="\t"),
        "clock.csv": named(joints, lambda j, a: f"{side_first(j)}_pos_{a}".lower(), clock),
        "P1_skeleton.csv": named(joints, lambda j, a: f"{a} {j} (m)", seconds, "t", separator=";").replace(".", ","),
        "untimed named.csv": named(joints),
        "untimed 25x3.txt": plain(joints, separator=" "),
        "untimed 25x4.csv": "\n\n" + plain(joints, states=2, end=","),
        "25x3.csv": plain(joints, milliseconds),
        "25x4.csv": plain(joints, ticks, states=2, end=","),
        "long.csv": row_per_joint(joints, seconds),
        "long numbered.csv": row_per_joint(joints, ticks, range(25), header=""),
        "S001.skeleton": ntu([{72057594037931101: pose} for pose in joints]),
    }
