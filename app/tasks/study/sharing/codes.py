"""Comparing participant codes. Only the same code deletes anything, and one that is merely alike is listed."""

import re
import unicodedata


def is_same(a: str, b: str) -> bool:
    return a.strip().casefold() == b.strip().casefold()


def is_like(a: str, b: str) -> bool:
    """Return whether two codes differ at most in case, spaces, punctuation and leading zeros, as P07 and p 7 do."""
    return is_same(a, b) or _parts(a) == _parts(b) != []


def names_code(name: str, code: str) -> bool:
    """Return whether a name holds a code like this one as a word of its own, so that P1 is not found in P10."""
    parts = _parts(code)
    if all(map(str.isdigit, parts)):
        pattern = re.escape(code.strip())  # Without its zeros, it would be found in most dates.
    else:
        pattern = r"[\W_]*".join(rf"(?<!\d)0*{part}" if part.isdigit() else part for part in parts)
    return re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", _folded(name), re.IGNORECASE) is not None


def _parts(code: str) -> list[str]:
    return [part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", _folded(code))]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
