"""The list of faults, and what each does to its file."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
LIST = Path(__file__).with_name("faults.toml")


class StaleFault(Exception):
    """The source has changed under a fault, or the fault was written wrongly."""


@dataclass(frozen=True)
class Fault:
    name: str
    file: str  # from the repository's root
    right: str  # part of one line, found once in that file
    wrong: str  # what takes its place
    test: str  # as pytest names it

    @property
    def module(self) -> str:
        return self.file.removesuffix(".py").replace("/", ".")

    def faulty_source(self) -> str:
        try:
            source = (ROOT / self.file).read_text("utf-8")
        except OSError as error:
            raise StaleFault(f"{self.file}: {error.strerror}") from error
        if "\n" in self.right + self.wrong or self.right == self.wrong:
            raise StaleFault("a fault must change one line")
        if (times := source.count(self.right)) != 1:
            raise StaleFault(f"{self.right!r} is in {self.file} {times} times")
        return source.replace(self.right, self.wrong)


def read_faults(path: Path = LIST) -> dict[str, Fault]:
    entries = tomllib.loads(path.read_text("utf-8-sig"))
    return {name: Fault(name, **entry) for name, entry in entries.items()}
