"""XML and JSON, parsed within the limits."""

import json
import re
from contextlib import suppress
from typing import NoReturn, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import msgspec
import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.ink import limits

Record = TypeVar("Record")

_ENCODING = re.compile(rb"""<\?xml\s[^>]{0,100}encoding\s*=\s*["']([\w.-]{1,40})""")
_NOT_STRUCTURE = bytes(code for code in range(256) if code not in b'[]{}"')
_DEEPER = np.array([(code in b"[{") - (code in b"]}") for code in range(256)], np.int8)


def is_plain_utf8(data: bytes) -> bool:
    return json.detect_encoding(data) == "utf-8"


def as_utf8(data: bytes) -> bytes:
    """Undo UTF-16, UTF-32 and byte-order marks."""
    if is_plain_utf8(data):
        return data
    return data.decode(json.detect_encoding(data), errors="replace").encode()


def parse_xml(data: bytes, foreign: str = "") -> Element:
    """Return the root. Tags lose their prefixes, and attributes keep theirs, as in `xml:id`.

    Tags keep theirs too within the elements named `foreign`.
    """
    # An editor that saves as UTF-16 leaves the declaration as it was, so the bytes overrule it.
    parser = expat.ParserCreate("utf-8")
    data = _as_declared(data) if is_plain_utf8(data) else as_utf8(data)
    if len(data) > limits.MOST_ELEMENTS:
        limits.check_count(data.count(b"<") - data.count(b"</"), limits.MOST_ELEMENTS, "elements")
        limits.check_count(data.count(b"="), 5 * limits.MOST_ELEMENTS, "attributes")
    builder = TreeBuilder()
    tags: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        tags.append(tag if ":" not in tag or foreign in tags else tag.rpartition(":")[2])
        limits.check_depth(len(tags))
        builder.start(tags[-1], attributes)

    def end(_: str) -> None:
        builder.end(tags.pop())

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    # An attribute's default is copied into every element, so it multiplies as an entity does.
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InkappError(
            f"it is not well-formed XML ({error}). Repair it, or save it again."
        ) from error
    return builder.close()


def root_tag(head: bytes) -> str | None:
    """Name the first element in the start of a file, if that is XML."""
    tags: list[str] = []

    def start(tag: str, _: object) -> NoReturn:
        tags.append(tag.rpartition(":")[2])
        raise StopIteration

    parser = expat.ParserCreate("latin-1")  # Any byte is valid in it, and the tags are ASCII.
    parser.StartElementHandler = start
    parser.StartDoctypeDeclHandler = lambda name, *_: start(name, None)
    with suppress(StopIteration, expat.ExpatError):
        parser.Parse(as_utf8(head))
    return next(iter(tags), None)


def parse_json(data: bytes | msgspec.Raw, kind: type[Record]) -> Record:
    """Read UTF-8 as a type. `Raw` is a part of a document that has been checked as a whole."""
    if isinstance(data, bytes):
        _check_structure(data)
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if any(word in bytes(data) for word in (b"NaN", b"Infinity")):
            raise InkappError("it has NaN or Infinity for a number. Remove those.") from error
        raise InkappError(f"its JSON is not as expected ({error}). Save it again.") from error


def _as_declared(data: bytes) -> bytes:
    """Turn XML into UTF-8 from the encoding that it declares. Expat itself knows only a few."""
    if not (declared := _ENCODING.match(data)):
        return data
    name = declared[1].decode()
    try:
        return data.decode(name).encode()
    except (LookupError, ValueError) as error:
        raise InkappError(
            f"it is not text in {name}, the encoding that it declares. Save it again as UTF-8."
        ) from error


def _refuse_declaration(*_: object) -> NoReturn:
    raise InkappError("it declares XML entities or attributes. Remove its DOCTYPE.")


def _check_structure(data: bytes) -> None:
    lists, objects = data.count(b"["), data.count(b"{")
    limits.check_count(objects, limits.MOST_ELEMENTS, "elements")
    limits.check_count(lists, limits.MOST_POINTS + limits.MOST_ELEMENTS, "points or other lists")
    limits.check_count(data.count(b","), limits.MOST_VALUES, "values")
    if lists + objects <= limits.MOST_DEPTH:
        return
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, _NOT_STRUCTURE), np.uint8)
    quoted = np.logical_xor.accumulate(marks == ord('"'))
    # Eight bits are enough: to wrap round, the depth must first pass the limit.
    limits.check_depth(int(np.cumsum(_DEEPER[marks[~quoted]], dtype=np.int8).max(initial=0)))
