"""`lab learn`: the course."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lab.cli.lessons import Where, list_, say
from lab.cli.options import Seed
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.display import printable

if TYPE_CHECKING:
    from lab.course.lessons.library import LessonFile


def learn(
    where: Where = None,
    plain: Annotated[bool, Option("--plain", help="Plain lines, for screen readers.")] = False,
    seed: Seed = 1,
) -> None:
    """Take the course, or a teacher's lesson."""
    from lab.course.lessons.library import Course, LessonFile, course_folder, locate

    path = locate(where)
    first = None if path.is_dir() else LessonFile.read(path)
    if plain and first:
        _converse(first, seed)
    elif plain:
        list_(where)
        say(_("To take one, run: lab learn NAME --plain, with its name or its file."))
    elif not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LabError(_("The screen needs a terminal. Without one, add --plain."))
    else:
        from lab.tui.course_app import CourseApp

        course = Course.read(course_folder() if first and first.is_built_in else path)
        first = first and next(file for file in course.files if file.key == first.key)
        CourseApp(course, first, seed).run()


def _converse(file: LessonFile, seed: int) -> None:
    from lab.course.lessons.plain import Conversation
    from lab.course.lessons.progress import Progress

    progress = Progress()
    talk = Conversation(player := progress.resume(file, seed), say)
    talk.begin()
    while True:
        progress.note(file, player)
        for note in progress.take_notes():
            say(note)
        if player.finished or (line := _ask(talk.prompt)).strip().lower() == "quit":
            return
        talk.hear(line)


def _ask(prompt: str) -> str:
    try:
        line = input(printable(prompt))
    except EOFError:
        print()
        return "quit"
    if not sys.stdin.isatty():
        say(line)  # as a terminal would have shown it
    return line
