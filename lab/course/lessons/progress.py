"""How far the learner has got with each lesson, kept in progress.json in their data folder.

Nothing is ever lost by saving: a damaged file is set aside, a newer version's file is left alone,
and the file is read again before each write, in case another window has added to it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from lab.course.lessons.library import LessonFile
from lab.course.lessons.player import Player
from lab.course.lessons.scoring import Score
from lab.errors import LabError
from lab.files import data_folder, read_text, write_atomically
from lab.i18n import _


class Record(BaseModel):
    """Its fields are public: they are the names in progress.json and `lab lessons progress`."""

    model_config = ConfigDict(extra="forbid")

    step: NonNegativeInt = 0  # how many are behind the learner in an unfinished run
    completed_at: datetime | None = None  # the first time
    guesses: dict[int, bool] = {}  # by step from 1, whether the first guess was right
    shown: list[int] = []  # the steps whose solutions were shown, before that first time
    downtime_s: NonNegativeInt | None = None  # this and the next are of the best unaided repair
    lost_writes: NonNegativeInt | None = None

    @property
    def score(self) -> Score | None:
        return None if self.downtime_s is None else Score(self.downtime_s, self.lost_writes or 0)


class Versioned(BaseModel):
    version: int


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    lessons: dict[str, Record]


class Progress:
    def __init__(self, *, stored: bool = True) -> None:
        self.records: dict[str, Record] = {}
        self._path = data_folder() / "progress.json"
        self._stored = stored
        self._notes: list[str] = []
        self._load()

    def of(self, file: LessonFile) -> Record:
        return self.records.get(file.key, Record())

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    def resume(self, file: LessonFile, seed: int) -> Player:
        """An incident starts again, since its score is for the whole of it."""
        player, record = Player(file.lesson, seed), self.of(file)
        if 0 < record.step < len(file.lesson.steps) and not file.lesson.on_call:
            player.skip_to(record.step)
        return player

    def note(self, file: LessonFile, player: Player) -> None:
        self._load()
        record = self.of(file).model_copy()
        record.step = 0 if player.finished else player.index
        if record.completed_at is None:
            guesses = {index + 1: right for index, right in player.first_guesses.items()}
            record.guesses = guesses | record.guesses
            record.shown = sorted({*record.shown, *(index + 1 for index in player.steps_shown)})
            if player.finished:
                record.completed_at = datetime.now(UTC).replace(microsecond=0)
        if player.finished and player.score and not player.steps_shown:
            scores = filter(None, (record.score, player.score))
            best = min(scores, key=lambda score: (score.lost_writes, score.downtime_s))
            record.downtime_s, record.lost_writes = best
        if record != self.of(file):
            self.records[file.key] = record
            self._save()

    def _load(self) -> None:
        with self._giving_up_on_failure():
            if self._stored and self._path.exists():
                self._read()

    def _save(self) -> None:
        with self._giving_up_on_failure():
            if self._stored:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                text = Stored(version=1, lessons=self.records).model_dump_json(indent=2)
                write_atomically(self._path, text + "\n")

    @contextmanager
    def _giving_up_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, LabError):
            note = _("{folder} cannot be written to, so your progress will not be kept.")
            self._stop_storing(note.format(folder=self._path.parent))

    def _read(self) -> None:
        try:
            text = read_text(self._path)
            if Versioned.model_validate_json(text).version > 1:
                note = _("{file} is from a newer Cluster Lab, so new progress will not be kept.")
                self._stop_storing(note.format(file=self._path))
            else:
                self.records |= Stored.model_validate_json(text).lessons
        except (LabError, ValidationError):
            note = _("Your progress file was damaged. It is kept as {file}")
            self._notes.append(note.format(file=_set_aside(self._path)))

    def _stop_storing(self, note: str) -> None:
        self._stored = False
        self._notes.append(note)


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"damaged-progress-{number}.json") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
