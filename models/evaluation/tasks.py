"""The SMG paper's three benchmarks."""

from enum import StrEnum


class Task(StrEnum):
    CLIPS = "clips"
    ONLINE = "online"
    STRESS = "stress"
