"""Matching events, against trying every pair."""

import numpy as np

from decoder.events import Event
from decoder.scoring import Score, match, pooled_score


def scattered(count, seed):
    random = np.random.default_rng(seed)
    rows = zip(
        random.choice(list("abc"), count), random.integers(1, 80, count), random.integers(0, 12, count), strict=True
    )
    return [Event(str(label), int(start), int(start + length), 0.0, 0.0) for label, start, length in rows]


def test_matching_finds_what_trying_every_pair_would():
    def overlap(a, b):
        first, second = (set(range(one.start_frame, one.end_frame + 1)) for one in (a, b))
        return len(first & second) / len(first | second)

    for seed, (iou, same_label) in enumerate([(0.0, True), (0.3, True), (0.3, False), (0.5, False)]):
        detected, labelled = scattered(40, seed), scattered(30, seed + 9)
        pairs = {}
        for worth, index, other in sorted(
            (-overlap(a, b), index, other)
            for index, a in enumerate(detected)
            for other, b in enumerate(labelled)
            if a.label == b.label or not same_label
        ):
            if -worth > iou and index not in pairs and other not in pairs.values():
                pairs[index] = other
        assert match(detected, labelled, iou, same_label=same_label) == sorted(pairs.items()) != []


def test_a_pooled_score_counts_the_matches_at_each_overlap():
    pair, ious = (scattered(40, 1), scattered(30, 2)), (0.1, 0.3, 0.5, 0.9)
    assert [pooled_score([pair], iou) for iou in ious] == [Score(len(match(*pair, iou)), 40, 30) for iou in ious]
