"""The options that `lab exercises` and `lab grade` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lab.i18n import _

Pack = Annotated[Path | None, Option(help="A folder of your own exercises.", metavar="DIR")]
Seed = Annotated[int, Option(help="Decides the tests' keys, timing and faults. Students have 1.")]


def warn_of_public_seed(seed: int) -> None:
    if seed == 1:
        print(_("Students have seed 1 too. For marks that count, give a --seed of your own."))
