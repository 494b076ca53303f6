"""The annotations in an ELAN file, whether smglive wrote it or not."""

from collections import defaultdict
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import NoReturn
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from recorder.data.labels.annotations import (
    SESSION_ID,
    Annotation,
    Exported,
    LabelFile,
    Media,
    TableOptions,
    TimeBase,
    Unit,
)
from recorder.data.spans import Span
from recorder.data.video_link import Alignment
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.paths import File


def read(file: File, _options: TableOptions) -> LabelFile | None:
    if not file.name.lower().endswith(".eaf"):
        return None
    root = _parsed(file)
    try:
        if root.tag != "ANNOTATION_DOCUMENT":
            raise InputError("It is XML, but not an ELAN annotation file.")
        if root.find("HEADER[@TIME_UNITS]") is not None and root.find("HEADER[@TIME_UNITS='milliseconds']") is None:
            raise InputError("Its times are not in milliseconds. Open it in ELAN and save it again.")
        return LabelFile(_annotations(root, file.place.stem), [Unit.MILLISECONDS], TimeBase.VIDEO, _exported(root))
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def _parsed(file: File) -> Element:
    def refuse(*_: object) -> NoReturn:
        # Entities and outside files can be declared nowhere else.
        raise InputError(f"{file} has a DOCTYPE, which ELAN never writes and which could pull in other files.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        with file.open(limits.MAX_TABLE_BYTES) as stream:
            parser.ParseFile(stream)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{file} is not sound XML: {error}. Save it again from ELAN.") from error
    return builder.close()


def _properties(root: Element) -> dict[str, str]:
    return {one.get("NAME", ""): (one.text or "").strip() for one in root.iterfind("HEADER/PROPERTY")}


def _exported(root: Element) -> Exported | None:
    properties = _properties(root)
    if "smglive.labels" not in properties:
        return None
    clock = _annotation_clock(properties)
    starts_s = list(_media(root).starts_s.values())
    if clock is None and (not starts_s or starts_s[0]):
        clock = Alignment()
    model_hash = properties.get("smglive.model_hash") or None
    return Exported(properties["smglive.labels"], model_hash, clock, "smglive.frame_s" not in properties)


def _annotation_clock(properties: dict[str, str]) -> Alignment | None:
    """Return how an export's times follow from the recording's, or None if it doesn't say, as in version 0.1.0.

    An annotation's time is `smglive.time_offset_s` plus `smglive.time_rate` times the recording's. The video's
    TIME_ORIGIN has no part in that.
    """
    try:
        return Alignment.of_line(float(properties["smglive.time_offset_s"]), float(properties["smglive.time_rate"]))
    except KeyError:
        return None
    except ValueError as error:
        raise InputError("Its properties smglive.time_offset_s and smglive.time_rate must be numbers.") from error


def _media(root: Element) -> Media:
    """Return the linked videos, or else the sound files. The annotations' clock starts at each one's origin."""
    linked = root.findall("HEADER/MEDIA_DESCRIPTOR")
    videos = [one for one in linked if not one.get("MIME_TYPE", "").startswith("audio")] or linked
    names = (PureWindowsPath(unquote(one.get("MEDIA_URL", ""))).name for one in videos)
    return Media({name: -_seconds(one.get("TIME_ORIGIN") or "0") for name, one in zip(names, videos, strict=True)})


def _annotations(root: Element, name: str) -> list[Annotation]:
    media, properties = _media(root), _properties(root)
    session_id = properties.get(f"smglive.{SESSION_ID}")
    spans, estimated = _spans(root)
    return [
        Annotation(
            element.findtext("ANNOTATION_VALUE", "").strip(),
            f"annotation {element.get('ANNOTATION_ID')}",
            spans.get(element),
            tier=tier.get("TIER_ID", ""),
            subject=tier.get("PARTICIPANT", "").strip(),
            # Up to version 0.2.0, only an export's name told one of a person's sessions from another.
            observation=name if "smglive.labels" in properties and not session_id else "",
            others={SESSION_ID: session_id} if session_id else {},
            media=media,
            is_estimated=element in estimated,
        )
        for tier in root.iterfind("TIER")
        for element in tier.iterfind("ANNOTATION/*")
    ]


def _spans(root: Element) -> tuple[dict[Element, Span], set[Element]]:
    """Return the times of each annotation that has any, and those whose times are only a share of their parent's."""
    stated = {
        slot.get("TIME_SLOT_ID"): _seconds(value)
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    times_s = dict(stated)
    by_id = {element.get("ANNOTATION_ID"): element for element in root.iterfind("TIER/ANNOTATION/*")}
    spans: dict[Element, Span] = {}
    estimated: set[Element] = set()
    for tier in _parents_first(root):
        slots = {
            element: (element.get("TIME_SLOT_REF1"), element.get("TIME_SLOT_REF2"))
            for element in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
        }
        _spread_unaligned(dict(slots.values()), times_s)
        for element, (start, end) in slots.items():
            if start in times_s and end in times_s:
                spans[element] = (times_s[start], times_s[end])
            if start not in stated or end not in stated:
                estimated.add(element)
        children = defaultdict(list)
        for element in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            children[by_id.get(element.get("ANNOTATION_REF"))].append(element)
        for parent, siblings in children.items():
            if parent in spans:
                spans |= zip(_in_order(siblings), pairwise(_evenly(*spans[parent], len(siblings))), strict=True)
            if len(siblings) > 1 or parent in estimated:
                estimated.update(siblings)
    return spans, estimated


def _parents_first(root: Element) -> list[Element]:
    children = defaultdict(list)
    names = {tier.get("TIER_ID") for tier in root.iterfind("TIER")}
    for tier in root.iterfind("TIER"):
        children[tier.get("PARENT_REF") if tier.get("PARENT_REF") in names else None].append(tier)
    tiers = children.pop(None, [])
    for tier in tiers:
        tiers += children.pop(tier.get("TIER_ID"), [])
    return [*tiers, *(tier for circular in children.values() for tier in circular)]


def _spread_unaligned(following: dict[str | None, str | None], times_s: dict[str | None, float]) -> None:
    """Give slots with no time an equal share of the run between two that have one, as ELAN draws them."""
    for start in [slot for slot in following if slot in times_s]:
        run = [start, following.pop(start)]
        while run[-1] not in times_s and run[-1] in following:
            run.append(following.pop(run[-1]))
        if run[-1] in times_s:
            times_s.update(zip(run, _evenly(times_s[start], times_s[run[-1]], len(run) - 1), strict=True))


def _in_order(siblings: list[Element]) -> list[Element]:
    after = {element.get("PREVIOUS_ANNOTATION"): element for element in siblings}
    chain = [after.pop(None)] if None in after else []
    while chain and chain[-1].get("ANNOTATION_ID") in after:
        chain.append(after.pop(chain[-1].get("ANNOTATION_ID")))
    return chain if len(chain) == len(siblings) else siblings


def _evenly(start_s: float, end_s: float, parts: int) -> list[float]:
    return [*(start_s + (end_s - start_s) * part / parts for part in range(parts)), end_s]


def _seconds(milliseconds: str) -> float:
    try:
        return int(milliseconds) / 1000
    except (ValueError, OverflowError):
        raise InputError(f"The time {milliseconds[:40]!r} is not a whole number of milliseconds.") from None
