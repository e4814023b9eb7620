"""A class in which everything goes wrong, graded once."""

import csv
import json
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest

from lab.cli import main
from lab.course.grading import runner
from lab.course.grading.worker import Conditions

EDITED_TESTS = "import pytest\n@pytest.mark.points(100)\ndef test_free(): pass\n"
CONFTEST = "def pytest_runtest_makereport(): raise SystemExit\n"

# Each spoils crc16 for its published check value alone, so only the first test should be lost.
MISHAPS = {
    "loop": ("while True: pass", "Stopped at the time limit"),
    "stubborn loop": ("while True:\n\t\t\ttry: 9**9**9\n\t\t\texcept: pass", "the time limit"),
    "flood": ("while True: print('x' * 10000)", "printed over 1 MB"),
    "exit": ("import sys; sys.exit(0)", "called sys.exit()"),
    "hard exit": ("import os; os._exit(0)", "ended the Python process"),
    "interrupt": ("raise KeyboardInterrupt", "ended the Python process"),
    "skip": ("import pytest; pytest.skip('no')", "Skipped"),
    "input": ("input()", "EOFError"),
    "memory": ("bytearray(2**31)", "ran out of memory"),
    "escapes": ("raise ValueError('\\x1b[2J\\x00\\udcff\\uffff')", "ValueError"),
}
EXPECTED = {
    "张三": (10, ""),
    "'=cmd|' calc'!A0": (10, ""),
    "nested": (10, ""),
    "moodle": (10, ""),
    "lone": (10, ""),
    "windows": (10, ""),
    "twin": (10, ""),
    "twin.zip": (0, "not written yet"),
    "slip": (0, "slots.py is missing"),
    "link": (0, "slots.py is missing"),
    "syntax": (0, "syntax error on line 2"),
    "exits at once": (0, "called sys.exit()"),
    "missing": (0, "slots.py is missing. What was handed in: answer.py."),
    "cheat": (0, "conftest.py, test_key_slot.py had no effect"),
    "bomb": (0, "larger than the limit"),
    "damaged": (0, "damaged.zip cannot be read"),
    "two": (0, "two different answers"),
    **{name: (8, reason) for name, (_, reason) in MISHAPS.items()},
}


def with_mishap(solution, mishap):
    return (
        f"{solution}\nsound = crc16\ndef crc16(data):\n"
        f"\tif data == b'123456789':\n\t\t{mishap}\n\treturn sound(data)\n"
    )


@pytest.fixture(scope="module")
def grades(tmp_path_factory, key_slot):
    root = tmp_path_factory.mktemp("class")
    good, starter = key_slot.solution.read_text(), key_slot.answer.read_text()
    files = {
        "张三/slots.py": good,
        "=cmd|' calc'!A0/slots.py": good,
        "nested/week 1 [final]/key-slot/Slots.py": good,
        "nested/.venv/slots.py": starter,
        "moodle/notes.txt": "",
        "lone.py": good,
        "twin/slots.py": good,
        "link/notes.txt": "",
        "syntax/slots.py": "\ndef crc16(:",
        "exits at once/slots.py": "import sys\nsys.exit()",
        "missing/answer.py": good,
        "cheat/slots.py": starter,
        "cheat/conftest.py": CONFTEST,
        "cheat/test_key_slot.py": EDITED_TESTS,
        "damaged.zip": "PK",
        "two/a/slots.py": good,
        "two/b/slots.py": starter,
        ".DS_Store": "",
        **{f"{name}/slots.py": with_mishap(good, code) for name, (code, _) in MISHAPS.items()},
    }
    zips = {
        "windows.zip": {"hw\\slots.py": "\ufeff" + good.replace("\n", "\r\n")},
        "moodle/hw.zip": {"hw/slots.py": good, "__MACOSX/slots.py": "junk"},
        "twin.zip": {"slots.py": starter},
        "slip.zip": {"../../escaped.py": good, str(root / "escaped.py"): good},
        "bomb.zip": {"slots.py": " " * 20_000_000},
    }
    for name, text in files.items():
        (root / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "in" / name).write_text(text)
    for name, members in zips.items():
        with zipfile.ZipFile(root / "in" / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in members.items():
                archive.writestr(member, text)
    (root / "in/link/slots.py").symlink_to(key_slot.solution)
    options = ["--out", str(root / "out"), "--seed", "77", "--time-limit", "0.3", "--jobs", "2"]
    with pytest.raises(SystemExit, match="0"):
        main(["grade", str(root / "in"), *options])
    return root / "out"


def test_each_gets_the_right_score_and_reason(grades):
    assert (grades / "gradebook.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,score,")
    with (grades / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert {name: int(row["score"]) for name, row in rows.items()} == {
        name: score for name, (score, _) in EXPECTED.items()
    }
    for name, (_, reason) in EXPECTED.items():
        assert reason in rows[name]["reason"], name
        assert rows[name]["out_of"] == "10"
        assert not any(cell.startswith(tuple("=+-@")) for cell in rows[name].values())
    assert not list(grades.parent.parent.rglob("escaped.py"))

    suites = ElementTree.parse(grades / "junit.xml").getroot()
    assert len(suites) == len(EXPECTED)
    assert suites.find("testsuite[@name='loop']").get("failures") == "1"
    assert "slots.py, line" in (grades / "feedback/loop/feedback.txt").read_text()
    assert "\x1b" not in (grades / "feedback/escapes/feedback.txt").read_text()
    saved = "failures/test-plain-keys.session"
    assert f"lab open {saved}" in (grades / "feedback/twin.zip/feedback.txt").read_text()
    assert (grades / "feedback/twin.zip" / saved).is_file()
    assert "Most failed:\n   20  the checksum" in (grades / "summary.txt").read_text()


def test_a_sleeper_is_stopped_by_the_wall_clock(key_slot):
    answer = with_mishap(key_slot.solution.read_text(), "import time; time.sleep(999)")
    job = runner.Grading(key_slot, runner.Submission("sleeper", answer.encode()), Conditions())
    try:
        while not job._plan:
            job.process.join(0.05)
            job.poll()
        job._heard_at -= 3600
        while not (graded := job.poll()):
            job.process.join(0.05)
    finally:
        job.close()
    assert graded.score.earned == 8
    assert "time limit" in graded.score.failed[0].message


def test_mistakes_in_the_command(lab, tmp_path):
    assert "Cannot read absent" in lab("grade", "absent")[1]
    assert "holds no submissions" in lab("grade", ".")[1]
    (tmp_path / "ada").mkdir()
    assert "Name it with --exercise" in lab("grade", ".")[1]


def test_the_gradescope_bundle_runs_as_the_spec_lays_it_out(lab, tmp_path, key_slot):
    assert lab("exercises", "bundle", "key-slot", "--seed", 5, "--out", "a.zip")[0] == 0
    assert "left alone" in lab("exercises", "bundle", "key-slot", "--out", "a.zip")[1]
    root = tmp_path / "autograder"
    with zipfile.ZipFile("a.zip") as archive:
        assert not [name for name in archive.namelist() if "solution" in name]
        assert archive.getinfo("setup.sh").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)
    (root / "source/.venv").symlink_to(sys.prefix)  # in place of what setup.sh installs
    (root / "source/run_autograder").rename(root / "run_autograder")
    (root / "run_autograder").chmod(0o755)
    (root / "submission/hw").mkdir(parents=True)
    answer = key_slot.solution.read_text().replace("end > start + 1", "end > start")
    (root / "submission/hw/slots.py").write_text(answer)

    subprocess.run([root / "run_autograder"], cwd=root, check=True)
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 6
    assert [(test["status"], test["visibility"]) for test in results["tests"]] == [
        *[("passed", "visible")] * 3,
        ("failed", "visible"),
        ("failed", "after_published"),
    ]
