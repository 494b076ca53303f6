"""Making a trained network ready to learn another list of classes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import torch
from torch import Tensor

from decoder.hmm import STATES_PER_CLASS, Hmm
from models.recognition.model import Model
from models.recognition.model_files import NETWORK_FILE
from models.recognition.network import NetworkStream
from models.training.onnx_file import EARLY_LAYERS, from_onnx
from models.training.torch_network import GestureNetwork, Shape
from recorder.data.labels.classes import Classes

_ADDED_UNITS = 36

Frozen = dict[str, Tensor]  # For each weight's name, a mask of the entries that training must leave alone.


def widened(base: Model, classes: Classes, shown: Collection[int]) -> tuple[GestureNetwork, Frozen]:
    """Return the base network with new units, and the masks that freeze the old ones so that nothing is forgotten.

    Of the old outputs, only those of the classes that are `shown` in the examples may change.
    """
    network, frozen = transplanted(base, classes, _ADDED_UNITS)
    for name, mask in frozen.items():
        if name.startswith(("states.", "early.")):
            rows_each = STATES_PER_CLASS if name.startswith("states.") else 1
            mask[[index * rows_each + row for index in shown for row in range(rows_each)]] = False
    if not NetworkStream(base.session).answers_early:
        frozen = {name: mask for name, mask in frozen.items() if not name.startswith(EARLY_LAYERS)}
    return network, frozen


def with_inherited_states(hmm: Hmm, base: Model, classes: Classes) -> Hmm:
    """Return the HMM with the base's transitions for the states that the examples never visit."""
    seen = {source for source, _, _ in hmm.transition_counts}
    inherited = (move for move in _moved_counts(base, classes) if move[0] not in seen)
    return replace(hmm, transition_counts=(*hmm.transition_counts, *inherited))


def added_to_base(hmm: Hmm, base: Model, classes: Classes) -> Hmm:
    """Return the base's HMM with the new classes, each taken to be as common as the average old one."""
    old = _moved_counts(base, classes)
    old_states = set(_moved_states(base, classes).values())
    usual_entries = sum(count for source, target, count in old if source == hmm.rest != target) / len(base.classes)
    entries: Counter[int] = Counter()
    for source, target, count in hmm.transition_counts:
        if source // STATES_PER_CLASS != target // STATES_PER_CLASS:
            entries[target // STATES_PER_CLASS] += count
    new = []
    for source, target, count in hmm.transition_counts:
        if not {source, target} <= old_states:
            added_class = (target if source in old_states else source) // STATES_PER_CLASS
            new.append((source, target, max(round(count * usual_entries / max(entries[added_class], 1)), count)))
    return replace(hmm, transition_counts=(*old, *new))


def _moved_states(base: Model, classes: Classes) -> dict[int, int]:
    labels = [gesture.label for gesture in classes]
    return {
        old * STATES_PER_CLASS + step: labels.index(gesture.label) * STATES_PER_CLASS + step
        for old, gesture in enumerate(base.classes)
        if gesture.label in labels
        for step in range(STATES_PER_CLASS)
    } | {base.card.hmm.rest: len(classes) * STATES_PER_CLASS}


def _moved_counts(base: Model, classes: Classes) -> list[tuple[int, int, int]]:
    moved = _moved_states(base, classes)
    return [(moved[a], moved[b], count) for a, b, count in base.card.hmm.transition_counts if a in moved and b in moved]


@torch.no_grad()
def transplanted(base: Model, classes: Classes, added_units: int = 0) -> tuple[GestureNetwork, Frozen]:
    """Return a network for `classes` that holds the base's weights, and masks of the rows that they fill."""
    old = from_onnx(base.folder / NETWORK_FILE)
    network = GestureNetwork(
        replace(old.shape, units=old.shape.units + added_units, states=len(classes) * STATES_PER_CLASS + 1)
    )
    network.centre.copy_(old.centre)
    states = _moved_states(base, classes)
    kept_rows = {"states": states, "early": {a // STATES_PER_CLASS: b // STATES_PER_CLASS for a, b in states.items()}}
    filled = {}
    for name, weight in network.named_parameters():
        values = old.get_parameter(name).data
        rows, columns = _places(name, old.shape, network.shape)
        if kept := kept_rows.get(name.partition(".")[0]):
            rows, values = torch.tensor(list(kept.values())), values[list(kept)]
        elif rows is None:
            rows = torch.arange(len(values))
        weight[rows] = 0
        weight[(rows,) if columns is None or weight.ndim == 1 else (rows[:, None], columns)] = values
        filled[name] = torch.zeros_like(weight, dtype=torch.bool).index_fill(0, rows, True)
    return network, filled


def _places(name: str, old: Shape, new: Shape) -> tuple[Tensor | None, Tensor | None]:
    """Return where an old weight's rows and columns go in a wider network, or None where they stay."""
    onward, backward = torch.arange(old.units), torch.arange(old.backward_units)
    both_ways = torch.cat([onward, new.units + backward])
    for direction, units, new_count in (("onward", onward, new.units), ("backward", backward, new.backward_units)):
        if direction in name:
            gates = torch.cat([gate * new_count + units for gate in range(4)])
            return gates, units if "hh" in name else both_ways
    return {
        "embed": (both_ways, None),
        "second": (None, both_ways),
        "dense": (both_ways, both_ways),
        "states": (None, both_ways),
        "postures": (None, both_ways),
        "glance": (None, torch.cat([both_ways, new.width + onward])),
        "early": (None, onward),
    }.get(name.partition(".")[0], (None, None))
