"""A teacher's lesson and pack, and a learner's progress, give what they gave in the first release.

That release wrote `outage.played.txt` and each `.json` file. None is ever regenerated.
"""

import io
import json
import shutil
from pathlib import Path

import pytest

from lab.cli import main
from lab.files import data_folder

COURSE = Path(__file__).parents[1] / "data" / "released" / "course"


@pytest.fixture
def lab(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert (ending.value.code, "lab:" in printed.err) == (0, False), printed
        return printed.out

    return run


def released(name):
    return (COURSE / name).read_text("utf-8")


def as_released(found, expected):
    """Without the fields that later releases have added."""
    if isinstance(expected, dict):
        return {key: as_released(found[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [as_released(*pair) for pair in zip(found, expected, strict=True)]
    return found


def test_a_lesson_passes_its_check(lab):
    (verdict,) = json.loads(lab("lessons", "check", COURSE / "outage.yaml", "--json"))
    assert (verdict["ok"], verdict["problems"]) == (True, [])


def test_a_lesson_plays_to_the_same_replies_and_score(lab, monkeypatch):
    def course_of(transcript):
        """The lab's own commentary may be reworded."""
        marks = ("Step ", "> ", "(", "The time is", "Right", "What happened", "Your repair")
        return [line for line in transcript.splitlines() if line.startswith(marks)]

    typed = io.BytesIO(released("outage.typed.txt").encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(typed))
    played = lab("learn", COURSE / "outage.yaml", "--plain")
    assert course_of(played) == course_of(released("outage.played.txt"))

    expected = json.loads(released("progress.listed.json"))["lessons"][-1]
    del expected["completed_at"]
    record = json.loads(lab("lessons", "progress", "--json"))["lessons"][-1]
    assert as_released(record, expected) == expected


def test_progress_is_read_whole(lab):
    shutil.copy(COURSE / "progress.json", data_folder())
    expected = json.loads(released("progress.listed.json"))["lessons"]
    listed = json.loads(lab("lessons", "progress", "--json"))["lessons"]
    begun = [record for record in listed if record["step"] or record["completed_at"]]
    assert as_released(begun, expected) == expected


def test_a_pack_verifies(lab):
    verdicts = map(
        json.loads, lab("exercises", "verify", "--pack", COURSE / "pack", "--json").splitlines()
    )
    assert {each["name"]: each["faults"] for each in verdicts} == {"rescue": [], "stock": []}


def test_a_class_gets_the_same_grades(lab, tmp_path):
    options = ("--pack", COURSE / "pack", "--exercise", "stock", "--seed", 77, "--out", tmp_path)
    grades = json.loads(lab("grade", COURSE / "handed-in", *options, "--json"))
    expected = json.loads(released("grades.json"))
    assert as_released(grades, expected) == expected
