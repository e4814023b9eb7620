"""The names in each command's JSON are public. More may come, and none of these may go."""

import json
from pathlib import Path

import pytest

from lab.cli import main
from lab.sweep.report import CSV_HEADER

DATA = Path(__file__).parents[1] / "data"
RUN = "value seed downtime_ms recovered failovers acknowledged_writes lost_writes"
LOSS = "row kind name nodes recovers reason down_ms slots_affected slots_down"
ONE_HOST = """\
aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa 10.0.0.1:7000@17000 myself,master - 0 0 1 connected 0-9000
bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb 10.0.0.1:7001@17001 master - 0 0 2 connected 9001-16383
"""

# Each command, and the names of the object at each path. A list stands for its first item.
NAMES = {
    "doctor nodes.txt": {
        "": "summary healthy down node_timeout_ms findings losses plan",
        "findings": "kind nodes text",
        "losses": LOSS,
        "plan": "commands fewest limits losses",
    },
    "keys keys.txt": {
        "": "keys tagged_keys uncovered_keys masters hot_slots hot_tags tags_exact empty_tags "
        "unclosed_tags split_families families_exact spaced_keys skipped_lines",
        "masters": "name slots keys",
        "hot_slots": "slot keys",
        "hot_tags": "tag slot keys",
        "empty_tags": "count examples",
        "empty_tags examples": "line text",
    },
    "sweep script.lab --vary node-timeout=1000 --seeds 1": {
        "": "scenario setting runs",
        "runs": RUN,
    },
    "export folder": {"": "nodes notes", "nodes": "port id master_port slots"},
    "exercises list": {"": "name title topic answer"},
    "lessons list lesson.yaml": {"": "name title chapter goal prerequisites"},
    "lessons check lesson.yaml --seeds 1": {"": "name path problems ok"},
    "lessons progress": {
        "": "version lessons",
        "lessons": "name step completed_at guesses shown downtime_s lost_writes",
    },
}


@pytest.fixture
def printed(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nodes.txt").write_text(ONE_HOST)
    Path("keys.txt").write_text("{}x\n" + "".join(f"{{hot}}{n}\n" for n in range(2000)))
    Path("script.lab").write_text("PING\n")
    Path("lesson.yaml").write_bytes((DATA / "formats" / "lesson-1.yaml").read_bytes())

    def run(line):
        with pytest.raises(SystemExit):
            main(line.split())
        return json.loads(capsys.readouterr().out)

    return run


def first(data):
    return data[0] if isinstance(data, list) else data


@pytest.mark.parametrize("command", NAMES)
def test_no_name_is_lost(printed, command):
    whole = first(printed(f"{command} --json"))
    for path, names in NAMES[command].items():
        data = whole
        for name in path.split():
            data = first(data[name])
        assert set(names.split()) <= set(data), path


def test_the_columns_of_a_sweep():
    assert " ".join(CSV_HEADER) == f"setting {RUN}"


def test_the_definitions_in_the_schema_of_a_lesson(printed):
    """They are the names of classes, and another schema can refer to them."""
    names = (
        "Bus Choice Client Cluster Condition Do Ending Expected Happened Key Keys Kind Ledger "
        "OneNode Predict Probe Ran Read Setting Slot SomeNodes Text Watch Workload "
    )
    assert set(names.split()) <= set(printed("lessons schema")["$defs"])
