"""What produced a recording's frames, and what their coordinates mean."""

from dataclasses import dataclass
from enum import StrEnum


class Space(StrEnum):
    """The coordinates of a recording's points. A model reads only one space."""

    METRIC_3D = "metric_3d"  # Metres from the sensor.
    IMAGE_2D = "image_2d"  # Places in a picture, with no depth.

    @property
    def description(self) -> str:
        return "3-D skeletons" if self == Space.METRIC_3D else "points in a picture"

    @property
    def unit(self) -> str:
        return "metres" if self == Space.METRIC_3D else "picture heights"


class Device(StrEnum):
    KINECT = "kinect"
    CAMERA = "camera"
    UNKNOWN = "unknown"  # Such as whatever recorded another program's file.


@dataclass(frozen=True)
class Sensor:
    """The defaults describe skeletons from an unknown device."""

    device: Device = Device.UNKNOWN
    layout: str = "kinect_v2"  # The points that it gave. Frames always hold them as the Kinect V2's 25 joints.
    space: Space = Space.METRIC_3D
    picture_size: tuple[int, int] | None = None  # Width and height in pixels, for points in a picture.
    is_mirrored: bool = False  # Whether that picture was.


KINECT_SENSOR = Sensor(Device.KINECT)


def camera_sensor(picture_size: tuple[int, int], *, is_mirrored: bool = False, layout: str = "mediapipe") -> Sensor:
    return Sensor(Device.CAMERA, layout, Space.IMAGE_2D, picture_size, is_mirrored)
