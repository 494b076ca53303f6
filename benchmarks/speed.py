"""The hot path, as ratios to yardsticks timed in the same run."""

import tempfile
from pathlib import Path

import numpy as np
from hmmlearn import _hmmc

from benchmarks.inputs import HOUR_FRAMES, best_times, demo, one_core, smglive, write_smg_sample
from benchmarks.paper_net import paper_network
from decoder.aed import aed_log_emissions
from decoder.viterbi import Viterbi, arranged
from models.analysis import updates
from models.pipeline import Pipeline
from models.recognition.model import load_model


def viterbi(model, frames):
    """On the starter's own emissions. Ours keeps its best path up to date at every frame, as it does live."""
    hmm, settings = model.card.hmm, model.card.decoder
    posteriors = np.concatenate([g.posteriors for update in updates(Pipeline(model), [frames]) for g in update.guesses])
    count, emissions = len(posteriors), np.empty(posteriors.shape)
    aed_log_emissions(posteriors, settings.rest_power, settings.attention_weight, emissions)
    transitions = arranged(hmm.log_start(), hmm.log_transitions())
    start, matrix = np.exp(transitions.start), np.exp(transitions.matrix)

    def ours():
        decoder = Viterbi(transitions, count)
        decoder.advance(emissions, count, np.empty(count, np.int16))
        return decoder.path(0, count)

    def theirs():
        return _hmmc.viterbi(start, matrix, emissions)[1]

    ours_s, theirs_s = best_times(ours, theirs, repeats=7)
    return {
        "viterbi_vs_hmmlearn": theirs_s / ours_s,
        "viterbi_same_paths": bool((ours() == theirs()).all()),
        "viterbi_states": hmm.state_count,
        "viterbi_us_per_frame": 1e6 * ours_s / count,
    }


def live(model, frames):
    singles = np.split(frames, len(frames))
    answer, weights = paper_network()

    def ours():
        pipeline = Pipeline(model)
        for frame in singles:
            pipeline.push(frame)

    ours_s, paper_s = best_times(ours, lambda: [answer() for _ in range(10)], repeats=5)
    return {
        "live_vs_paper_net": (paper_s / 10) / (ours_s / len(frames)),
        "live_us_per_frame": 1e6 * ours_s / len(frames),
        "paper_net_ms_per_frame": 100 * paper_s,
        "paper_net_weights": weights,
    }


def analyze(folder):
    def run(skeleton):
        return lambda: smglive("analyze", skeleton, "--out", folder / "out", "--force")

    def load(skeleton):
        return lambda: np.loadtxt(skeleton, delimiter=",")

    hour, tenth = write_smg_sample(folder / "hour", HOUR_FRAMES), write_smg_sample(folder / "tenth", HOUR_FRAMES // 10)
    lean = write_smg_sample(folder / "lean", HOUR_FRAMES, lean=True)
    run(tenth)()  # Compiles the kernels, if that is still to do.
    hour_s, loadtxt_s, lean_s, lean_loadtxt_s, tenth_s = best_times(
        run(hour), load(hour), run(lean), load(lean), run(tenth), repeats=2
    )
    return {
        "analyze_vs_loadtxt": hour_s / loadtxt_s,
        "analyze_vs_loadtxt_lean_file": lean_s / lean_loadtxt_s,
        "analyze_hour_s": hour_s,
        "analyze_10x_frames_time_ratio": hour_s / tenth_s,
    }


def scaling(model, frames):
    """Without the command's start-up, which would hide any growth."""

    def push(laps):
        pipeline = Pipeline(model)
        for lap in range(laps):
            for first in range(0, len(frames), 512):
                block = frames[first : first + 512].copy()
                block["number"] += lap * len(frames)
                block["time_s"] = (block["number"] - 1) / 30
                pipeline.push(block)

    once_s, tenfold_s = best_times(lambda: push(1), lambda: push(10), repeats=3)
    return {"pipeline_10x_frames_time_ratio": tenfold_s / once_s}


def measure(_data):
    model, frames = load_model(), demo(HOUR_FRAMES // 10)
    with one_core():
        results = viterbi(model, frames) | live(model, frames[:3000]) | scaling(model, frames)
    with tempfile.TemporaryDirectory() as folder:
        return results | analyze(Path(folder))
