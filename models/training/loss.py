"""What training minimises."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from decoder.hmm import STATES_PER_CLASS
from models.training.augmentation import IGNORED
from models.training.examples import Example

_LABEL_SMOOTHING = 0.02
_REST_WEIGHT = 0.5
_MOST_WEIGHT = 3.0


def event_weights(examples: Sequence[Example], class_count: int) -> Tensor:
    """A frame's weight for each class, then for rest. Scores count events, so a brief class's frames weigh more."""
    durations: dict[int, list[int]] = {}
    for example in examples:
        for index, start, stop in example.gestures:
            if example.trusts(start, stop):
                durations.setdefault(index, []).append(stop - start)
    means = np.array([np.mean(frames) for frames in durations.values()])
    weights = np.append(np.ones(class_count), _REST_WEIGHT)
    weights[list(durations)] = (means.mean() / means).clip(1 / _MOST_WEIGHT, _MOST_WEIGHT)
    return torch.from_numpy(weights).float()


def frame_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy over states, plus over classes: the wrong fifth of the right gesture is a small error."""
    kept = targets != IGNORED
    log_states, states = logits[kept].log_softmax(dim=1), targets[kept, None]
    log_gestures = log_states[:, :-1].unflatten(1, (-1, STATES_PER_CLASS)).logsumexp(dim=2)
    log_classes, classes = torch.cat([log_gestures, log_states[:, -1:]], dim=1), states // STATES_PER_CLASS
    right = weights[classes] * (log_states.gather(1, states) + log_classes.gather(1, classes))
    return -(right.sum() + _LABEL_SMOOTHING * log_states.mean(dim=1).sum()) / max(len(states), 1)
