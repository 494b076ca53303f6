import subprocess
from unittest.mock import Mock

import pytest

import bootstrap


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """What pip is asked to install for each of a series of commands."""
    for name, path in {"ROOT": tmp_path, "PYTHON": tmp_path / "python", "STAMP": tmp_path / "stamp"}.items():
        monkeypatch.setattr(bootstrap, name, path)
    (tmp_path / "setup.cfg").write_text("one")
    (tmp_path / "python").touch()
    monkeypatch.setattr(subprocess, "run", Mock(return_value=Mock(returncode=0)))
    monkeypatch.setattr(subprocess, "call", pip := Mock(return_value=0))

    def run(command):
        pip.reset_mock()
        bootstrap.install(bootstrap.EXTRA_FOR.get(command, ""))
        return pip.call_args and pip.call_args.args[0][-1]

    return run


def test_extras_are_added_only_when_needed_and_a_second_start_installs_nothing(installs, tmp_path):
    assert [installs(command) for command in ("", "analyze", "train", "", "test", "stress")] == [
        ".",
        None,
        ".[train]",
        None,
        ".[dev]",
        None,
    ]
    (tmp_path / "setup.cfg").write_text("two")
    assert installs("") == ".[dev]"
