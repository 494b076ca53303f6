"""The training loop."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.optim.lr_scheduler import OneCycleLR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.recognition.features import CONTEXT_FRAMES, moving_pose, padded, unsettled
from models.recognition.network import CHUNK_FRAMES, DELAY_FRAMES
from models.training.augmentation import Batches, Variation
from models.training.examples import Example
from models.training.loss import Targets, batch_loss, event_weights
from models.training.optimisers import optimisers_for
from models.training.torch_network import GestureNetwork
from recorder.data.classes import Classes

_FEWEST_STEPS_PER_EPOCH = 5
_MOST_CHECKPOINTS = 15
_REHEARSED_CROPS = 3


@dataclass(frozen=True)
class Recipe:
    epochs: int = 120
    units: int = 96
    seed: int = 0
    device: str = "cpu"
    batch_size: int = 12
    # Long enough to learn what the last gesture, and the way back from it, say about the next.
    crop_chunks: int = 60
    learning_rate: float = 4e-3
    weight_decay: float = 0.1
    muon_decay: float | None = 0.5  # None leaves every weight to AdamW.
    weighs_events: bool = True
    dropout: float = 0.25
    mixup: float = 0.8  # Pairs of crops are blended in Beta-distributed shares of this shape. 0 turns that off.
    variation: Variation = Variation()


FINE_TUNING = Recipe(
    epochs=30,
    learning_rate=1.5e-3,
    weight_decay=0.01,
    muon_decay=None,
    weighs_events=False,
    dropout=0.15,
    mixup=0,
    variation=Variation(mirrored_share=0.5),
)
# The simulator has already varied the bodies and the sensor, and never runs out of examples.
ON_SIMULATION = Recipe(
    epochs=6,
    batch_size=20,
    crop_chunks=32,
    dropout=0.04,
    weight_decay=0.03,
    learning_rate=6e-3,
    muon_decay=0.06,
    mixup=0,
    variation=Variation(speed=0.15, jitter_m=0.0005, mirrored_share=0.5),
)


@dataclass(frozen=True)
class Checkpoint:
    network: GestureNetwork
    step: int
    f1: float


Report = Callable[[int, int, float | None], None]  # Steps done, steps in all, and the best F1 so far.


@contextmanager
def _denormals_flushed() -> Iterator[None]:
    """Gradients that fade through an LSTM become so small that the processor crawls over them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def fit(
    network: GestureNetwork,
    training: Sequence[Example],
    classes: Classes,
    f1_of: Callable[[GestureNetwork], float],
    recipe: Recipe,
    report: Report,
    rehearsed: Sequence[Example] = (),
) -> tuple[Checkpoint, bool]:
    """The best checkpoint, and whether Ctrl-C cut the training short. Each batch gets a few `rehearsed` crops too."""
    batches = Batches(training, classes, recipe.variation, recipe.seed)
    sources = [(batches, recipe.batch_size)]
    if rehearsed:
        sources.append((Batches(rehearsed, classes, recipe.variation, recipe.seed), _REHEARSED_CROPS))
    random, crop_frames = np.random.default_rng(recipe.seed), recipe.crop_chunks * CHUNK_FRAMES
    is_new = not network.centre.any()
    if is_new:
        network.centre.copy_(torch.from_numpy(batches.draw(100, crop_frames).features.mean(axis=(0, 1))))
    frame_count = sum(int(example.taught.sum()) for example in training)
    steps = recipe.epochs * max(frame_count // (recipe.batch_size * crop_frames), _FEWEST_STEPS_PER_EPOCH)
    checkpoint_steps = np.linspace(0, steps, min(recipe.epochs, _MOST_CHECKPOINTS) + 1).round()[1:]

    network.dropout = recipe.dropout
    network.to(recipe.device).train()
    # A running mean of the weights scores better, and more steadily, than the weights themselves.
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(max(1 - 20 / steps, 0.0)))
    optimisers = optimisers_for(network, recipe.learning_rate, recipe.weight_decay, recipe.muon_decay)
    schedules = [
        OneCycleLR(each, recipe.learning_rate, steps + 20, pct_start=0.1, cycle_momentum="betas" in each.defaults)
        for each in optimisers
    ]
    weights = event_weights(training, len(classes)) if recipe.weighs_events else torch.ones(len(classes) + 1)
    weights = weights.to(recipe.device)

    def better_of(best: Checkpoint | None, step: int) -> Checkpoint:
        candidate = copy.deepcopy(averaged.module).cpu().eval()
        assert isinstance(candidate, GestureNetwork)
        f1 = f1_of(candidate)
        return best if best and best.f1 > f1 else Checkpoint(candidate, step, f1)

    best, step = None if is_new else better_of(None, 0), 0
    try:
        for step in range(1, steps + 1):
            drawn = zip(*(source.draw(count, crop_frames) for source, count in sources), strict=True)
            features, *wanted = (torch.from_numpy(np.hstack(parts)).to(recipe.device) for parts in drawn)
            targets = Targets(*wanted)
            blend = [(1.0, targets)]
            if recipe.mixup:
                share = float(random.beta(recipe.mixup, recipe.mixup))
                features = features.lerp(features.roll(1, dims=1), 1 - share)
                blend = [(share, targets), (1 - share, targets.rolled())]
            network.zero_grad()
            with _denormals_flushed():
                batch_loss(network(features), blend, weights).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
            averaged.update_parameters(network)
            if step in checkpoint_steps:
                best = better_of(best, step)
            report(step, steps, best.f1 if best else None)
    except KeyboardInterrupt:
        return better_of(best, step), True
    assert best is not None
    return best, False


def whole_features(joints: NDArray[np.float32]) -> NDArray[np.float32]:
    """A stretch's features, padded as the pipeline pads them to get an answer for every frame."""
    return moving_pose(
        padded(joints, CONTEXT_FRAMES, CONTEXT_FRAMES + DELAY_FRAMES + -len(joints) % CHUNK_FRAMES), unsettled()
    )


@torch.no_grad()
def posteriors_of(network: GestureNetwork, joints: NDArray[np.float32]) -> NDArray[np.float32]:
    logits = network(torch.from_numpy(whole_features(joints))[:, None]).states
    posteriors: NDArray[np.float32] = logits[DELAY_FRAMES : DELAY_FRAMES + len(joints), 0].softmax(dim=1).numpy()
    return posteriors
