import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    folder = os.environ.get("SMGLIVE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real recordings: set SMGLIVE_DATA to their folder")
    return Path(folder).resolve()
