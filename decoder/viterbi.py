"""Incremental Viterbi for any HMM, exact and in constant memory."""

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel

Floats = NDArray[np.float64]
States = NDArray[np.int16]


class Transitions:
    """A transition matrix, arranged so that most of it is never read.

    Staying put and stepping to the next state are tried for every state. All other moves are jumps.
    `handicap[leader, source]` is the most that any jump from `source` gains over the same move from
    `leader`, so a source that trails the leader by more cannot win anywhere, and its row is skipped.
    """

    def __init__(self, log_start: Floats, log_transitions: Floats) -> None:
        states = np.arange(len(log_start))
        self.log_start = np.array(log_start, np.float64)
        self.matrix = np.array(log_transitions, np.float64, order="C")
        jumps = self.matrix.copy()
        jumps[states, states] = jumps[states[:-1], states[1:]] = -np.inf
        step_in = np.r_[-np.inf, self.matrix.diagonal(1)]
        self.band = np.stack([self.matrix.diagonal(), step_in, jumps.max(axis=1)])
        with np.errstate(invalid="ignore"):
            self.handicap = np.stack(
                [np.where(jumps > -np.inf, jumps - row, -np.inf).max(axis=1) for row in self.matrix]
            )


class Viterbi:
    """Keeps the best path through the last `history_frames` frames up to date."""

    def __init__(self, transitions: Transitions, history_frames: int) -> None:
        state_count = len(transitions.log_start)
        self.frame_count = 0
        self._transitions = transitions
        self._scores = np.empty((2, state_count))
        self._sources = np.empty(state_count, np.int64)
        self._came_from = np.empty((history_frames, state_count), np.int16)
        self._path = np.empty(history_frames, np.int16)

    @property
    def oldest_frame(self) -> int:
        return max(self.frame_count - len(self._path), 0)

    def advance(self, log_emissions: Floats, lag_frames: int, newest_states: States) -> tuple[int, int]:
        """Take frames until the path has news that is at least `lag_frames` old.

        News is a change of state, or a change of mind. Returns the number of frames taken and the first
        frame that the news concerns, or -1 if all frames were taken without any. `newest_states` receives
        the best state at each frame as it was at that moment.
        """
        model = self._transitions
        taken, news_frame = _advance(
            log_emissions, model.log_start, model.matrix, model.band, model.handicap, self.frame_count,
            lag_frames, self._scores, self._sources, self._came_from, self._path, newest_states,
        )  # fmt: skip
        self.frame_count += taken
        return taken, news_frame

    def path(self, start: int, stop: int) -> States:
        return self._path.take(np.arange(start, stop) % len(self._path))


@kernel
def _advance(
    log_emissions: Floats,
    log_start: Floats,
    matrix: Floats,
    band: Floats,
    handicap: Floats,
    first_frame: int,
    lag_frames: int,
    scores: Floats,
    sources: NDArray[np.int64],
    came_from: States,
    path: States,
    newest_states: States,
) -> tuple[int, int]:
    current, reached = scores[0], scores[1]
    history = len(path)
    for index in range(len(log_emissions)):
        frame = first_frame + index
        row = frame % history
        if frame == 0:
            for state in range(len(current)):
                reached[state] = log_start[state]
        else:
            _best_moves(current, matrix, band, handicap, reached, sources)
        for state in range(len(current)):
            reached[state] += log_emissions[index, state]
            came_from[row, state] = sources[state]
        best = 0
        top = reached[0]
        for state in range(1, len(current)):
            if reached[state] > top:
                best, top = state, reached[state]
        # The best score is held at zero, so that a day of frames costs no precision.
        for state in range(len(current)):
            current[state] = reached[state] - top
        newest_states[index] = best

        revised = _retrace(came_from, path, frame, best)
        settled = frame - lag_frames
        if settled >= 0 and (revised <= settled or path[settled % history] != path[(settled + 1) % history]):
            return index + 1, max(min(revised - 1, settled), 0)
    return len(log_emissions), -1


@kernel
def _best_moves(
    scores: Floats, matrix: Floats, band: Floats, handicap: Floats, reached: Floats, sources: NDArray[np.int64]
) -> None:
    """For each state, the best score with which it can be reached and where from."""
    state_count = len(scores)
    reached[0], sources[0] = scores[0] + band[0, 0], 0
    for before in range(state_count - 1):
        state = before + 1
        stay, step = scores[state] + band[0, state], scores[before] + band[1, state]
        reached[state] = step if step > stay else stay
        sources[state] = before if step > stay else state

    leader, lead = 0, -np.inf
    for state in range(state_count):
        if scores[state] + band[2, state] > lead:
            leader, lead = state, scores[state] + band[2, state]

    for source in range(state_count):
        score = scores[source]
        if score + handicap[leader, source] >= scores[leader]:
            for state in range(state_count):
                candidate, held, held_source = score + matrix[source, state], reached[state], sources[state]
                reached[state] = candidate if candidate > held else held
                sources[state] = source if candidate > held else held_source


@kernel
def _retrace(came_from: States, path: States, frame: int, state: int) -> int:
    """Walk back from `state` until the new path meets the old one. Returns the first frame that changed."""
    history = len(path)
    oldest = max(frame - history + 1, 0)
    row = frame % history
    path[row] = state
    while frame > oldest:
        state = came_from[row, state]
        row = row - 1 if row else history - 1
        if path[row] == state:
            break
        path[row] = state
        frame -= 1
    return frame
