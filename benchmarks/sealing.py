"""Which people of each check may guide a choice, and which are sealed until a model is final.

The rule: within each source, put the people in name order, and seal every second one. A source of one person stays
open. Rocketbox's two "people" are its female and male animations, so the male ones are sealed.
"""

import re
from collections.abc import Iterable

_PERSON = re.compile(r"(?<=[_-])[ps]\d+|signer \d+|0160")
_SOURCE = re.compile(r"Kinder-Gator \w+|\S+")


def sealed_people(people: Iterable[str]) -> set[str]:
    return set(sorted(set(people))[1::2])


def sealed_origins(origins: Iterable[str]) -> set[str]:
    """Of the `origin`s in an archive's expected.csv, those of sealed people."""
    whose = {origin: (_SOURCE.match(origin)[0], _PERSON.search(origin)[0]) for origin in origins}
    return {
        origin
        for origin, (source, person) in whose.items()
        if person in sealed_people(other for its_source, other in whose.values() if its_source == source)
    }
