"""Incremental Viterbi for any HMM, exact and in constant memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel
from decoder.ring import Ring

Floats = NDArray[np.float64]
States = NDArray[np.int16]
Indices = NDArray[np.int64]


class Transitions(NamedTuple):
    """Log probabilities, arranged so that most of the matrix is never read.

    Staying put and stepping to the next state are tried for every state. All other moves are jumps, and
    nearly always the best jump comes from one leading state. A source that trails the leader by more than
    its `handicap` can't beat it anywhere, and is skipped. The leader's `blind_spots` are searched apart.
    """

    start: Floats
    matrix: Floats  # [from, to]
    by_target: Floats  # [to, from]
    stay: Floats
    step: Floats  # To the next state.
    best_jump: Floats
    handicap: Floats  # [leader, source]: the most that a jump from the source gains over the leader's same move.
    blind_spots: Indices  # [leader, …]: states that others can jump to and the leader can't reach; then -1.


def arranged(log_start: Floats, log_transitions: Floats) -> Transitions:
    matrix, states = np.array(log_transitions, np.float64, order="C"), np.arange(len(log_start))
    jumps = matrix.copy()
    jumps[states, states] = jumps[states[:-1], states[1:]] = -np.inf
    is_allowed = matrix > -np.inf
    handicap = [
        np.max(jumps[:, allowed] - row[allowed], axis=1) for row, allowed in zip(matrix, is_allowed, strict=True)
    ]
    is_blind_spot = ~is_allowed & (jumps > -np.inf).any(axis=0)
    return Transitions(
        np.array(log_start, np.float64),
        matrix,
        matrix.T.copy(),
        matrix.diagonal().copy(),
        matrix.diagonal(1).copy(),
        jumps.max(axis=1),
        np.array(handicap),
        -np.sort(-np.where(is_blind_spot, states, -1)),
    )


class Viterbi:
    """Keeps the best path through the last `history_frames` frames up to date."""

    def __init__(self, transitions: Transitions, history_frames: int) -> None:
        state_count = len(transitions.start)
        self.frame_count = 0
        self._transitions = transitions
        self._scores, self._reached = np.empty(state_count), np.empty(state_count)
        self._sources = np.zeros(state_count, np.int64)
        self._came_from = np.empty((history_frames, state_count), np.int16)
        self._path = Ring(history_frames, np.int16)

    @property
    def oldest_frame(self) -> int:
        return max(self.frame_count - len(self._came_from), 0)

    def advance(self, log_emissions: Floats, lag_frames: int, newest_states: States) -> tuple[int, int]:
        """Read frames until the path has a change that is at least `lag_frames` old.

        News is a change of state, or a change of mind. Returns the number of frames taken and the first
        frame that the news concerns, or -1 if all frames were taken without any. `newest_states` receives
        the best state at each frame as it was at that moment.
        """
        taken, news_frame = _advance(
            log_emissions, self._transitions, self.frame_count, lag_frames,
            self._scores, self._reached, self._sources, self._came_from, self._path.values, newest_states,
        )  # fmt: skip
        self.frame_count += taken
        return taken, news_frame

    def path(self, start: int, stop: int) -> States:
        return self._path.between(start, stop)


@kernel
def _advance(
    log_emissions: Floats,
    hmm: Transitions,
    first_frame: int,
    lag_frames: int,
    scores: Floats,
    reached: Floats,
    sources: Indices,
    came_from: States,
    path: States,
    newest_states: States,
) -> tuple[int, int]:
    history = len(path)
    row = (first_frame - 1) % history
    best = int(path[row])
    for index in range(len(log_emissions)):
        frame, row = first_frame + index, row + 1 if row + 1 < history else 0
        if frame == 0:
            for state in range(len(scores)):
                reached[state] = hmm.start[state]
        else:
            _stay_or_step(scores, hmm.stay, hmm.step, reached, sources)
            leader = _leader(scores, hmm.best_jump, best)
            _jump(scores, hmm.matrix, hmm.handicap, leader, reached, sources)
            _search_blind_spots(scores, hmm.by_target, hmm.blind_spots, leader, reached, sources)
        for state in range(len(scores)):
            reached[state] += log_emissions[index, state]
        for state in range(len(scores)):
            came_from[row, state] = sources[state]
        best = _best(reached, best)
        # The best score is held at zero, so that a day of frames costs no precision.
        top = reached[best]
        for state in range(len(scores)):
            scores[state] = reached[state] - top
        newest_states[index] = path[row] = best

        revised, settled = frame - _retrace(came_from, path, row, min(frame, history - 1)), frame - lag_frames
        if settled >= 0 and (revised <= settled or path[settled % history] != path[(settled + 1) % history]):
            return index + 1, max(min(revised - 1, settled), 0)
    return len(log_emissions), -1


# Loops over all states choose without branching, so that they compile to vector instructions.
@kernel
def _stay_or_step(scores: Floats, stay: Floats, step: Floats, reached: Floats, sources: Indices) -> None:
    reached[0], sources[0] = scores[0] + stay[0], 0
    for before in range(len(step)):
        stayed, stepped = scores[before + 1] + stay[before + 1], scores[before] + step[before]
        reached[before + 1] = stepped if stepped > stayed else stayed
        sources[before + 1] = before if stepped > stayed else before + 1


@kernel
def _leader(scores: Floats, best_jump: Floats, best: int) -> int:
    """Return the state to start from. Any gives the right path, but one that jumps well lets most others be skipped."""
    leader = best
    if best_jump[best] == -np.inf:
        for state in range(len(scores)):
            if scores[state] + best_jump[state] > scores[leader] + best_jump[leader]:
                leader = state
    return leader


@kernel
def _jump(scores: Floats, matrix: Floats, handicap: Floats, leader: int, reached: Floats, sources: Indices) -> None:
    lead = scores[leader]
    for source in range(len(scores)):
        score = scores[source]
        if score + handicap[leader, source] >= lead:
            for state in range(len(scores)):
                jumped, held, held_source = score + matrix[source, state], reached[state], sources[state]
                reached[state] = jumped if jumped > held else held
                sources[state] = source if jumped > held else held_source


@kernel
def _search_blind_spots(
    scores: Floats, by_target: Floats, blind_spots: Indices, leader: int, reached: Floats, sources: Indices
) -> None:
    for spot in range(len(scores)):
        target = blind_spots[leader, spot]
        if target < 0:
            break
        for source in range(len(scores)):
            jumped = scores[source] + by_target[target, source]
            if jumped > reached[target]:
                reached[target], sources[target] = jumped, source


@kernel
def _best(scores: Floats, best: int) -> int:
    """Return the best state. It seldom changes, and counting those that beat it is quicker than searching."""
    top, better = scores[best], 0
    for state in range(len(scores)):
        better += scores[state] > top
    if better:
        for state in range(len(scores)):
            if scores[state] > top:
                best, top = state, scores[state]
    return best


@kernel
def _retrace(came_from: States, path: States, row: int, most_frames: int) -> int:
    """Walk back from the newest frame until the new path meets the old one. Returns how many frames changed."""
    for changed in range(most_frames):
        state = came_from[row, path[row]]
        row = row - 1 if row else len(path) - 1
        if path[row] == state:
            return changed
        path[row] = state
    return most_frames
