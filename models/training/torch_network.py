"""The attention BiLSTM in torch. It computes exactly what the exported, streaming network does."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from decoder.hmm import STATES_PER_CLASS
from models.recognition.features import CHANNELS, FEATURE_COUNT, FEATURE_JOINTS
from models.recognition.network import CHUNK_FRAMES
from recorder.data.labels.postures import POSTURES

_ATTENTION_UNITS = 32
_OUTPUTS = ("attention", "states", "early", "postures")


@dataclass(frozen=True)
class Shape:
    units: int
    states: int
    has_postures: bool = False

    @property
    def backward_units(self) -> int:
        """The size of a backward LSTM, which reads only two chunks and so has less to remember."""
        return self.units // 3

    @property
    def width(self) -> int:
        return self.units + self.backward_units

    @property
    def classes_and_rest(self) -> int:
        return self.states // STATES_PER_CLASS + 1


class Logits(NamedTuple):
    """The network's outputs, each `[frame, batch, choice]`. All but `early` are `DELAY_FRAMES` behind."""

    states: Tensor
    early: Tensor
    postures: Tensor | None


class Layer(nn.Module):
    """A latency-controlled BiLSTM layer, whose output is one chunk behind its input."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.onward = nn.LSTM(shape.width, shape.units)
        self.backward = nn.LSTM(shape.width, shape.backward_units)

    def _read_back(self, frames: Tensor) -> Tensor:
        """Run the backward LSTM over every window of two chunks at once.

        Its steps are written out, since nn.LSTM would project each frame twice, and is slow on so many short sequences.
        """
        input_weight, hidden_weight, input_bias, hidden_bias = self.backward.parameters()
        bias = input_bias + hidden_bias
        projected = nn.functional.linear(frames, input_weight, bias)
        projected = torch.cat([bias.expand_as(projected[:CHUNK_FRAMES]), projected])
        steps = projected.unflatten(0, (-1, CHUNK_FRAMES)).unbind(1)  # Each is [chunk, batch, gate].
        hidden = cell = frames.new_zeros(len(frames) // CHUNK_FRAMES, frames.shape[1], self.backward.hidden_size)
        outputs = []
        for step in reversed([step[:-1] for step in steps] + [step[1:] for step in steps]):
            gates = step + hidden @ hidden_weight.T
            taken, kept, _, shown = gates.sigmoid().chunk(4, dim=2)
            cell = kept * cell + taken * gates.chunk(4, dim=2)[2].tanh()
            hidden = shown * cell.tanh()
            outputs.append(hidden)
        return torch.stack(outputs[: -CHUNK_FRAMES - 1 : -1], dim=1).flatten(0, 1)


class FirstLayer(Layer):
    """The first layer, whose forward LSTM runs without delay so that the early output can read it."""

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Return the layer's output and the forward LSTM's own, for `frames[frame, batch, unit]`."""
        onward, _ = self.onward(frames)
        return _delayed(frames) + torch.cat([_delayed(onward), self._read_back(frames)], dim=2), onward


class SecondLayer(Layer):
    """The second layer, with temporal attention before its LSTMs."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.attention = nn.Linear(shape.width, 1, bias=False)

    def forward(self, frames: Tensor) -> Tensor:
        chunks, ahead = (each.unflatten(0, (-1, CHUNK_FRAMES)) for each in (_delayed(frames), frames))
        windows = torch.cat([chunks, ahead], dim=1)  # [chunk, frame, batch, unit]
        context = (self.attention(windows).softmax(dim=1) * windows).sum(dim=1, keepdim=True)
        attended: Tensor = (chunks + context).flatten(0, 1)
        return attended + torch.cat([self.onward(attended)[0], self._read_back(frames)], dim=2)


class GestureNetwork(nn.Module):
    centre: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("centre", torch.zeros(FEATURE_COUNT))
        self.survey = nn.Linear(FEATURE_COUNT, _ATTENTION_UNITS)
        self.joint_attention = nn.Linear(_ATTENTION_UNITS, FEATURE_JOINTS)
        self.embed = nn.Linear(FEATURE_COUNT, shape.width)
        self.first = FirstLayer(shape)
        self.second = SecondLayer(shape)
        self.dense = nn.Linear(shape.width, shape.width)
        self.states = nn.Linear(shape.width, shape.states)
        self.glance = nn.Linear(shape.width + shape.units, shape.units)
        self.early = nn.Linear(shape.units, shape.classes_and_rest)
        self.postures = nn.Linear(shape.width, len(POSTURES)) if shape.has_postures else None
        self.dropout = dropout

    def forward(self, features: Tensor, generator: torch.Generator | None = None) -> Logits:
        """Return the logits for `features[frame, batch, feature]`. `generator` draws the dropout masks."""
        features = features - self.centre
        weights = self.joint_attention(self.survey(features).relu()).sigmoid()
        attended = (features.unflatten(2, (FEATURE_JOINTS, CHANNELS)) * weights.unsqueeze(3)).flatten(2)
        embedded = self._drop(self.embed(attended).relu(), generator)
        hidden, onward = self.first(embedded)
        condensed = self.dense(self._drop(self.second(self._drop(hidden, generator)), generator)).relu()
        early = self.early(self.glance(torch.cat([embedded, onward], dim=2)).relu())
        return Logits(self.states(condensed), early, self.postures(condensed) if self.postures else None)

    def hidden_matrices(self) -> list[str]:
        """Return the names of the weights between hidden layers."""
        weights = self.named_parameters()
        return [name for name, weight in weights if weight.ndim == 2 and not any(part in name for part in _OUTPUTS)]

    def _drop(self, hidden: Tensor, generator: torch.Generator | None) -> Tensor:
        if not (self.training and self.dropout):
            return hidden
        # One mask for a whole sequence: an LSTM would average away a mask that changed every frame.
        return hidden * torch.empty_like(hidden[:1]).bernoulli_(1 - self.dropout, generator=generator).div_(
            1 - self.dropout
        )


def _delayed(frames: Tensor) -> Tensor:
    return torch.cat([torch.zeros_like(frames[:CHUNK_FRAMES]), frames[:-CHUNK_FRAMES]])
