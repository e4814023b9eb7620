import csv
import json

import pytest

from lab.cli import main
from lab.errors import LabError
from lab.sweep.runs import run_sweep, with_setting
from lab.topology.setup import Setup


def sweep(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main(["sweep", "--seeds", "1", *map(str, arguments)])
    return exit_.value.code, capsys.readouterr()


def test_a_longer_timeout_is_down_longer_and_loses_more():
    short, long = run_sweep(Setup(), "isolate", "node-timeout=500,3000", 1).runs
    assert 500 < short.downtime_ms < 3000 < long.downtime_ms < 7000
    assert 0 < short.lost_writes < long.lost_writes
    assert short.recovered and long.recovered


def test_a_short_timeout_takes_a_stall_for_a_failure():
    short, long = run_sweep(Setup(), "stall", "node-timeout=500,5000", 1).runs
    assert (short.failovers, long.failovers) == (1, 0)
    assert long.downtime_ms == 3000


def test_min_replicas_trades_downtime_for_writes():
    setup = with_setting(Setup(), "min-replicas-max-lag", "1")
    without, with_ = run_sweep(setup, "isolate", "min-replicas=0,1", 1).runs
    assert with_.lost_writes < without.lost_writes / 2
    assert with_.downtime_ms > without.downtime_ms * 2


def test_a_script_gives_the_same_runs_as_a_table_csv_and_json(tmp_path, capsys):
    script, table = tmp_path / "script", tmp_path / "out.csv"
    script.write_bytes(b"\xef\xbb\xbfSET foo 1\r\n:kill 7000\r\n:run 3s\r\n")
    arguments = script, "--vary", "replicas=0,1", "--node-timeout", 500
    text = sweep(capsys, *arguments, "--csv", table)[1].out
    assert "With 0, 1 of 1 runs were still down" in text
    assert max(map(len, text.splitlines()[2:])) <= 80
    runs = json.loads(sweep(capsys, *arguments, "--csv", table, "--json")[1].out)["runs"]
    assert [(run["recovered"], run["acknowledged_writes"]) for run in runs] == [(0, 1), (1, 1)]
    rows = csv.DictReader(table.read_text().splitlines())
    assert [int(row["downtime_ms"]) for row in rows] == [run["downtime_ms"] for run in runs]


@pytest.mark.parametrize("line", [":save {folder}/saved", ":undo", ":nonsense"])
def test_a_script_cannot_write_a_file_or_go_back(line, tmp_path):
    script = tmp_path / "script"
    script.write_text(":run 1s\n" + line.format(folder=tmp_path))
    with pytest.raises(LabError, match="script: line 2: "):
        run_sweep(Setup(), str(script), "replicas=1", 1)
    assert list(tmp_path.iterdir()) == [script]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explode"], "The scenarios are isolate, crash, stall"),
        (["--vary", "node-timeout"], "should be a setting"),
        (["--vary", "node-timeout=5s"], "whole number"),
        (["--vary", "maxmemory=1,2"], "does not model"),
        (["--vary", "cluster-announce-human-nodename==1+1"], "whole cluster"),
        (["--vary", "appendonly==1+1"], "'yes' or 'no'"),
        (["--seeds", "0"], "from 1 to 10,000 runs"),
        (["--masters", "0"], "takes no writes"),
        (["--vary", "min-replicas=2"], "takes no writes"),
    ],
)
def test_a_mistake_is_named(arguments, message, capsys):
    code, output = sweep(capsys, *arguments)
    assert code == 2
    assert message in output.err


def test_csv_does_not_replace_another_file(tmp_path, capsys):
    (tmp_path / "mine").write_text("notes")
    assert sweep(capsys, "--csv", tmp_path / "mine")[0] == 2
    assert (tmp_path / "mine").read_text() == "notes"
