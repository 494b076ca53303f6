"""Reviews, opened as the window opens them but with no Qt."""

import pytest

from app.coding.coder import UNNAMED
from app.coding.review import Review
from models.stress.baseline import StressOptions
from recorder.formats.discovery import find_one_recording
from tests.support import wait_for


def settled(review):
    wait_for(lambda: review.poll() or review.is_idle)
    return review


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "sessions"


@pytest.fixture
def window(model, folder):
    reviews = []

    def open_(path, coder=UNNAMED):
        reviews.append(Review(find_one_recording(path), model, StressOptions(), folder, coder))
        return settled(reviews[-1])

    yield open_
    for review in reviews:
        review.close()
