"""`lab grade`: a class's submissions in, a gradebook out."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lab.cli.exercise_options import Pack, Seed, warn_of_public_seed
from lab.cli.options import Json
from lab.i18n import _
from lab.parallel import processors
from lab.protocol.display import printable

PROCESSORS = processors()


def grade(
    folder: Annotated[Path, Argument(metavar="DIR", help="One folder or zip for each student.")],
    name: Annotated[
        str | None,
        Option("--exercise", metavar="NAME", help="[default: the one that was handed in]"),
    ] = None,
    pack: Pack = None,
    seed: Seed = 1,
    out: Annotated[Path, Option(help="Where the results go.", metavar="DIR")] = Path("grades"),
    jobs: Annotated[int, Option(min=1, max=256, help="How many to grade at once.")] = PROCESSORS,
    time_limit: Annotated[
        float, Option(min=0.1, max=3600, help="Processor seconds for each test.")
    ] = 5,
    memory_limit: Annotated[int, Option(min=256, max=2**20, help="MB for each student.")] = 1024,
    as_json: Json = False,
) -> None:
    """Grade a class. This runs the students' code as you: it is not a sandbox."""
    from rich.console import Console
    from rich.progress import track

    from lab.course.exercises.pack import find_exercise, read_pack
    from lab.course.grading import reports, submissions
    from lab.course.grading.runner import grade_all
    from lab.course.grading.trials import prove_solution
    from lab.course.grading.worker import Conditions

    entries = submissions.list_class(folder, besides=out)
    exercise = (
        find_exercise(name, pack) if name else submissions.guess_exercise(entries, read_pack(pack))
    )
    conditions = Conditions(seed, time_limit, memory_limit)
    prove_solution(exercise, conditions)
    reports.make_folder(out)
    graded = grade_all(exercise, submissions.read_class(entries, exercise), conditions, jobs)
    screen = Console(stderr=True)
    shown = track(graded, _("Grading"), len(entries), console=screen, auto_refresh=False)
    results = sorted(shown, key=lambda result: result.submission.name)
    reports.write_reports(out, exercise, results)
    if as_json:
        scores = [{"student": each.submission.name, **each.score.as_object()} for each in results]
        print(json.dumps(scores, indent=2))
        return
    print(reports.summary(exercise, results) + "\n")
    wrote = _("Wrote gradebook.csv, feedback/, junit.xml and summary.txt in {out}.")
    print(printable(wrote.format(out=out)))
    warn_of_public_seed(seed)
