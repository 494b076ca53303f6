from dataclasses import replace

import pytest

from recorder.data.details import Details, Kind
from recorder.data.sensor import Device, Sensor, Space
from recorder.formats.discovery import find_one_recording
from tests.app.test_export import write_session
from tests.recorder.test_session import DETAILS


@pytest.mark.parametrize("kind", Kind)
def test_every_stored_kind_is_shown_as_it_was_stored(kind):
    assert Details.of_kind(kind, 30).kind == kind


def test_a_session_keeps_its_sensor(tmp_path):
    sensor = Sensor(Device.UNKNOWN, "coco", Space.IMAGE_2D, (640, 480))
    write_session(tmp_path / "a.smglive", details=replace(DETAILS, sensor=sensor))
    assert find_one_recording(tmp_path).details().sensor == sensor
