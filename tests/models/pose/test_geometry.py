import av
import numpy as np
import pytest

from models.pose.image import Crop, Image
from models.pose.networks import PoseNetworks

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
WHOLE = Crop(4 + 4j, -8j)
BLANK = Image.from_rgb(PIXELS)


def as_pixels(cut):
    return (255 * cut).round().transpose(1, 2, 0)


def test_a_crop_of_the_whole_picture_is_the_picture():
    np.testing.assert_array_equal(as_pixels(BLANK.cut(WHOLE, 8)), PIXELS)


def test_a_crop_is_turned_so_that_its_up_is_up():
    with_the_right_side_up = Crop(3 + 4j, 8 + 0j)
    np.testing.assert_array_equal(as_pixels(BLANK.cut(with_the_right_side_up, 8)), np.rot90(PIXELS))


def test_outside_the_picture_is_its_edge_or_black():
    beyond_the_corner = Crop(100 + 100j, -8j)
    assert (as_pixels(BLANK.cut(beyond_the_corner, 4)) == PIXELS[-1, -1]).all()
    assert not BLANK.cut(beyond_the_corner, 4, black_outside=True).any()


@pytest.mark.parametrize("colorspace", ["ITU601", "ITU709"])
@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuvj420p", "yuvj422p", "yuyv422", "nv12", "yuv420p10le", "bgr24"])
def test_a_frame_keeps_its_colours_in_any_format(pixel_format, colorspace):
    orange = av.VideoFrame.from_ndarray(np.full((18, 34, 3), (220, 120, 30), np.uint8), "rgb24")
    color_range = "JPEG" if "yuvj" in pixel_format or pixel_format == "bgr24" else "MPEG"
    frame = orange.reformat(format=pixel_format, dst_colorspace=colorspace, dst_color_range=color_range)
    assert abs(as_pixels(Image.from_frame(frame).cut(Crop(17 + 9j, -40j), 8)) - (220, 120, 30)).max() <= 4


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_turned_frame_is_read_upright(quarter_turns):
    upright = np.zeros((16, 32, 3), np.uint8)
    upright[2:6, 4:8] = 255
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(upright, -quarter_turns)), "rgb24")
    image = Image.from_frame(frame, quarter_turns)
    assert image.size == (32, 16)
    assert abs(as_pixels(image.cut(Crop(8 + 8j, -16j), 16)) - upright[:, :16]).max() <= 4


def answering(*outputs):
    """Return networks that all give these outputs."""
    networks = object.__new__(PoseNetworks)
    networks._run = lambda *_: outputs
    return networks


def test_detections_of_one_face_are_averaged_and_those_of_two_are_not():
    rows, logits = np.zeros((2254, 12)), np.full((2254, 1), -9.0)
    logits[[0, 2, 2253], 0] = 3, 3, 1  # The first two cells of 28 × 28, and the last of 7 × 7.
    rows[:, 4:8] = 0, 50, 0, -10
    first, second = answering(rows, logits).detect(BLANK, Crop(112 + 112j, -224j))
    assert first.face == pytest.approx(8 + 4j)
    assert first.crop == pytest.approx(Crop(8 + 54j, -150j))
    assert second.face == pytest.approx(208 + 208j)


def test_body_landmarks_are_refined_by_the_heat_map_and_placed_in_the_picture():
    values, heat = np.zeros((39, 5)), np.full((39, 64, 64), -30.0)
    values[:, :3] = 128, 64, 32
    heat[0, 17, 33] = 9
    body = answering(values.ravel(), [1.0], heat).body(BLANK, Crop(1000 + 1000j, 512 + 0j))
    assert body.landmarks[1] == pytest.approx([1128, 1000, 64])
    assert body.landmarks[0] == pytest.approx([1120, 1008, 64])


def test_what_a_network_doubts_is_not_found():
    assert answering(np.zeros(195), [0.4], None).body(BLANK, WHOLE) is None
    assert answering(np.zeros(63), [0.4]).hand(BLANK, WHOLE) is None
