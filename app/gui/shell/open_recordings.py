"""The replay and rating pages, and the list of the recordings that were opened together."""

from collections.abc import Sequence

from PyQt6.QtWidgets import QStackedWidget

from app.coding.blindness import Blindness
from app.coding.review import Review
from app.gui.code.page import ReplayPage
from app.gui.code.rating_page import RatingPage
from recorder.data.recording import Recording


class OpenRecordings(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.review: Review | None = None
        self.found: Sequence[Recording] = ()  # In the order of their names.
        self.recordings: Sequence[Recording] = ()  # The same, in the order in which they are listed.
        self.index = 0
        self.replay_page = ReplayPage()
        self.rating_page = RatingPage()
        self.rating_page.samples.setModel(self.replay_page.samples.model())
        self.pages = (self.replay_page, self.rating_page)
        for page in self.pages:
            self.addWidget(page)

    def list_samples(
        self, found: Sequence[Recording], recordings: Sequence[Recording], index: int, blindness: Blindness
    ) -> None:
        self.found = found
        self.recordings = recordings
        self.index = index
        self.replay_page.list_samples(blindness.list_names(recordings), index)
        self.rating_page.samples.setVisible(len(recordings) > 1)
        self.name_open_sample()

    def name_open_sample(self) -> None:
        for page in self.pages:
            page.samples.setCurrentIndex(self.index)

    def attach(self, review: Review | None, *, is_rating: bool) -> None:
        """Show a review on the rating page or the replay page, and switch off the other's commands."""
        self.review = review
        self.replay_page.attach(None if is_rating else review)
        self.rating_page.attach(review if is_rating else None)
        self.setCurrentWidget(self.rating_page if is_rating else self.replay_page)

    def refresh(self) -> None:
        for page in self.pages:
            page.refresh()
