"""Reading a YAML file into a model, with the line of whatever is wrong.

Only plain data is read. Aliases are refused, so a file is never larger than it looks, and only
whole numbers, true and false are anything but text: `appendonly: no` means what it says.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from lab.errors import LabError
from lab.files import read_text
from lab.i18n import _

MAX_FILE_BYTES = 200_000
MAX_DEPTH = 24
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Place, int] = {(): 1}
        text = read_text(path, MAX_FILE_BYTES)
        try:
            self._data = self._read(yaml.parse(text, LOADER))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = _("Check the indentation, and quote text that has a colon or a brace.")
            raise self._error(line, f"YAML: {error.problem}. {advice}") from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
            raise self._error(line, _("This is a control character, not text.")) from None

    def line_of(self, place: Iterable[str | int]) -> int:
        return self._lines[self._written(place)]

    def _written(self, place: Iterable[str | int]) -> Place:
        """Without the parts that a short form leaves out of the file."""
        known: Place = ()
        for part in place:
            if (*known, part) in self._lines:
                known = (*known, part)
        return known

    def as_a(self, model: type[Model]) -> Model:
        if not isinstance(self._data, dict):
            raise self._error(1, _("It must hold `name: value` lines, starting with `version: 1`."))
        if type(version := self._data.get("version")) is int and version > 1:
            newer = _("This is format version {version}. It needs a newer Cluster Lab.")
            raise self._error(self.line_of(["version"]), newer.format(version=version))
        try:
            return model.model_validate(self._data)
        except ValidationError as error:
            # A misspelt key is also a missing one, and the misspelling is the cause.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            place = first["loc"] if first["type"] == "missing" else self._written(first["loc"])
            raise self._error(self.line_of(place), _cause(first, place, model)) from None

    def _read(self, events: Iterator[Any]) -> Any:
        data = None
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                if data is not None:
                    raise self._error(_line(event), _("A file holds one document, and no more."))
                data = self._value(next(events), events, ())
        return data

    def _value(self, event: Any, events: Iterator[Any], place: Place) -> Any:
        self._lines.setdefault(place, _line(event))
        if isinstance(event, yaml.AliasEvent):
            refusal = _("YAML aliases are not allowed. Quote text that starts with a star.")
            raise self._error(_line(event), refusal)
        if len(place) > MAX_DEPTH:
            refusal = _("This is nested more than {limit} deep.").format(limit=MAX_DEPTH)
            raise self._error(_line(event), refusal)
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style else _plain(event.value)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(e, events, (*place, i)) for i, e in enumerate(_children(events))]
        mapping: dict[str, Any] = {}
        for key in _children(events):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(_line(key), _("A key must be a plain word."))
            if key.value in mapping:
                raise self._error(_line(key), _("{key} is given twice.").format(key=key.value[:40]))
            self._lines[(*place, key.value)] = _line(key)
            mapping[key.value] = self._value(next(events), events, (*place, key.value))
        return mapping

    def _error(self, line: int, cause: str) -> LabError:
        return LabError(f"{self.path}: line {line}: {cause}")


def _children(events: Iterator[Any]) -> Iterator[Any]:
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _plain(text: str) -> str | int | bool:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    return {"true": True, "false": False}.get(text, text)


def _cause(error: Any, place: Place, model: type[BaseModel]) -> str:
    key = next((part[:40] for part in reversed(place) if isinstance(part, str)), "")
    if error["type"] == "missing":
        return _("{key} is missing.").format(key=key)
    if error["type"] == "extra_forbidden":
        known = set(_keys_in(model.model_json_schema())) - {key}
        nearest = get_close_matches(key.lower(), sorted(known), n=1, cutoff=0.75)
        advice = " " + _("Did you mean {key}?").format(key=nearest[0]) if nearest else ""
        return _("{key} is not a key that belongs here.").format(key=key) + advice
    if error["type"] == "string_type" and isinstance(error["input"], dict):
        return _("{key}: Quote text that has a colon or starts with a brace.").format(key=key)
    if error["type"] == "model_type":
        return _("{key}: This must hold `name: value` pairs.").format(key=key)
    return f"{key}: {error['msg'].removeprefix('Value error, ')}."


def _keys_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        schema = list(schema.values())
    for child in schema if isinstance(schema, list) else ():
        yield from _keys_in(child)
