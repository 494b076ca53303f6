"""The attention BiLSTM in torch. It computes exactly what the exported, streaming network does."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models.recognition.features import CHANNELS, FEATURE_COUNT, FEATURE_JOINTS
from models.recognition.network import CHUNK_FRAMES

_ATTENTION_UNITS = 32


@dataclass(frozen=True)
class Shape:
    units: int
    states: int

    @property
    def backward_units(self) -> int:
        """It reads only two chunks, so it has less to remember."""
        return self.units // 3

    @property
    def width(self) -> int:
        return self.units + self.backward_units


class Layer(nn.Module):
    """A latency-controlled BiLSTM layer. Its output is one chunk behind its input."""

    def __init__(self, shape: Shape, *, temporal_attention: bool) -> None:
        super().__init__()
        self.onward = nn.LSTM(shape.width, shape.units)
        self.backward = nn.LSTM(shape.width, shape.backward_units)
        self.attention = nn.Linear(shape.width, 1, bias=False) if temporal_attention else None

    def forward(self, frames: Tensor) -> Tensor:
        """`frames[frame, batch, unit]`"""
        ahead = frames.unflatten(0, (-1, CHUNK_FRAMES))  # [chunk, frame, batch, unit]
        chunks = torch.cat([torch.zeros_like(ahead[:1]), ahead[:-1]])
        windows = torch.cat([chunks, ahead], dim=1)
        if self.attention is not None:
            chunks = chunks + (self.attention(windows).softmax(dim=1) * windows).sum(dim=1, keepdim=True)
        onward, _ = self.onward(chunks.flatten(0, 1))
        backward, _ = self.backward(windows.transpose(0, 1).flip(0).flatten(1, 2))
        backward = backward[CHUNK_FRAMES:].flip(0).unflatten(1, (len(ahead), -1)).transpose(0, 1).flatten(0, 1)
        return chunks.flatten(0, 1) + torch.cat([onward, backward], dim=2)


class GestureNetwork(nn.Module):
    centre: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("centre", torch.zeros(FEATURE_COUNT))
        self.survey = nn.Linear(FEATURE_COUNT, _ATTENTION_UNITS)
        self.joint_attention = nn.Linear(_ATTENTION_UNITS, FEATURE_JOINTS)
        self.embed = nn.Linear(FEATURE_COUNT, shape.width)
        self.first = Layer(shape, temporal_attention=False)
        self.second = Layer(shape, temporal_attention=True)
        self.dense = nn.Linear(shape.width, shape.width)
        self.states = nn.Linear(shape.width, shape.states)
        self.dropout = dropout

    def forward(self, features: Tensor) -> Tensor:
        """`logits[frame, batch, state]`, `DELAY_FRAMES` behind `features[frame, batch, feature]`."""
        features = features - self.centre
        weights = self.joint_attention(self.survey(features).relu()).sigmoid()
        attended = (features.unflatten(2, (FEATURE_JOINTS, CHANNELS)) * weights.unsqueeze(3)).flatten(2)
        hidden = self.first(self._drop(self.embed(attended).relu()))
        hidden = self.second(self._drop(hidden))
        logits: Tensor = self.states(self.dense(self._drop(hidden)).relu())
        return logits

    def _drop(self, hidden: Tensor) -> Tensor:
        # One mask for a whole sequence: an LSTM would average away a mask that changed every frame.
        return hidden * nn.functional.dropout(torch.ones_like(hidden[:1]), self.dropout, self.training)
