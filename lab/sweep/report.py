"""A sweep as a table and two plots, as CSV, or as plain data for JSON."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import plotext
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from lab.errors import LabError
from lab.files import open_text
from lab.i18n import _
from lab.protocol.display import printable
from lab.sweep.runs import Run, Sweep
from lab.views.printing import print_all

PLOT_COLUMNS, PLOT_ROWS = 76, 11
# The public names of what a run measured: keys in JSON, and columns in CSV.
RUN_FIELDS: dict[str, Callable[[Run], object]] = {
    "value": lambda run: run.value,
    "seed": lambda run: run.seed,
    "downtime_ms": lambda run: run.downtime_ms,
    "recovered": lambda run: run.recovered,
    "failovers": lambda run: run.failovers,
    "acknowledged_writes": lambda run: run.acknowledged_writes,
    "lost_writes": lambda run: run.lost_writes,
}
CSV_HEADER = ("setting", *RUN_FIELDS)


def show(sweep: Sweep) -> None:
    print_all(_parts(sweep))


def _parts(sweep: Sweep) -> Iterator[RenderableType]:
    groups = sweep.by_value()
    yield printable(sweep.scenario.description)
    seeds = len(sweep.runs) // len(groups)
    yield _("Seeds for each value: {seeds}. Medians, with the range in brackets.").format(
        seeds=seeds
    )
    yield ""
    table = Table(box=None, header_style="dim")
    for title in (sweep.setting, _("Seconds down"), _("Lost writes"), _("Failovers")):
        table.add_column(title, justify="right", overflow="fold")
    for value, runs in groups.items():
        table.add_row(
            value,
            _spread([_seconds_down(run) for run in runs], ".1f"),
            _spread([run.lost_writes for run in runs], ".0f"),
            _spread([run.failovers for run in runs], "g"),
        )
    yield table
    for value, runs in groups.items():
        if count := sum(not run.recovered for run in runs):
            note = _("With {value}, {count} of {seeds} runs were still down when they ended.")
            yield note.format(value=value, count=count, seeds=seeds)
    if not any(run.acknowledged_writes for run in sweep.runs):
        yield _("No write was acknowledged, so none could be lost. :workload makes some.")
    yield from _plot(sweep, _("Seconds down"), _seconds_down)
    yield from _plot(sweep, _("Lost writes"), lambda run: run.lost_writes)


def _seconds_down(run: Run) -> float:
    return run.downtime_ms / 1000


def _spread(figures: list[float], style: str) -> str:
    low, middle, high = (format(pick(figures), style) for pick in (min, median, max))
    return middle if low == high else f"{middle} ({low}-{high})"


def _plot(sweep: Sweep, title: str, figure: Callable[[Run], float]) -> Iterator[RenderableType]:
    groups = sweep.by_value()
    medians = [median(map(figure, runs)) for runs in groups.values()]
    if not any(medians):
        return
    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(PLOT_COLUMNS, PLOT_ROWS)
    plotext.bar(list(groups), medians, width=0.5)
    plotext.yfrequency(3)
    yield Text(f"\n{title}", style="bold")
    yield Text(plotext.uncolorize(plotext.build()).rstrip(), no_wrap=True)


def as_data(sweep: Sweep) -> dict[str, object]:
    return {
        "scenario": sweep.scenario.name,
        "setting": sweep.setting,
        "runs": [_run_data(run) for run in sweep.runs],
    }


def _run_data(run: Run) -> dict[str, object]:
    return {name: read(run) for name, read in RUN_FIELDS.items()}


def as_csv(sweep: Sweep) -> str:
    """No cell can be a formula: each is a number, or a word that a setting accepts."""
    text = io.StringIO()
    rows = [CSV_HEADER, *((sweep.setting, *_run_data(run).values()) for run in sweep.runs)]
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def check_csv_target(path: Path) -> None:
    """Only a new file, an empty one or an earlier sweep is written over."""
    if not os.path.isdir(path.parent):
        raise LabError(_("There is no folder {folder}.").format(folder=path.parent))
    if os.path.exists(path) and not (path.is_file() and _is_empty_or_a_sweep(path)):
        raise LabError(_("{file} is not an earlier sweep, so it was left alone.").format(file=path))


def _is_empty_or_a_sweep(path: Path) -> bool:
    with open_text(path) as file:
        return file.readline(200) in ("", ",".join(CSV_HEADER) + "\n")
