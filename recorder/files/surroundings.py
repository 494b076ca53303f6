"""The files near a recording, such as its labels, which may lie outside the path that the user named."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from recorder.files.paths import File, list_files


class Surroundings:
    """Folders are given as `File.place` has them. Each is listed once."""

    def __init__(self, listed: Iterable[File]) -> None:
        self._zipped: defaultdict[PurePosixPath, list[File]] = defaultdict(list)
        for file in listed:
            if file.inside:
                self._zipped[file.place.parent].append(file)
        self.files_in = cache(self._files_in)
        self.files_below = cache(self._files_below)

    def _files_in(self, folder: PurePosixPath) -> dict[str, File]:
        """By name, in lower case."""
        files = self._zipped.get(folder) or map(File, sorted(Path(folder).glob("*")))
        return {file.name.casefold(): file for file in files}

    def _files_below(self, folder: PurePosixPath, word: str) -> list[File]:
        """All that lie in those of the folder's own folders and zips that have `word` in their name."""
        branches = [path for path in sorted(Path(folder).glob("*")) if word in path.name.casefold() and path.exists()]
        if branches:
            return [file for branch in branches for file in list_files(branch)[0]]
        inner = [place for place in self._zipped if folder in place.parents]
        return [f for place in inner if word in place.parts[len(folder.parts)].casefold() for f in self._zipped[place]]
