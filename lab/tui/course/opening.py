"""The two ways into the course: from the main screen, and from `lab learn`."""

from __future__ import annotations

from lab.console.history.session import Session
from lab.course.lessons.library import Course, LessonFile, course_folder
from lab.course.lessons.progress import Progress
from lab.errors import LabError
from lab.topology.setup import Setup
from lab.tui.app import LabApp
from lab.tui.course.course_map import CourseMap
from lab.tui.course.lesson import LessonScreen


def open_course(app: LabApp, *, keep_progress: bool) -> None:
    if isinstance(app.screen, LessonScreen):
        app.screen.action_key("map")
        return
    if app.workbench.driver.playing:
        app.workbench.action_play()
    try:
        app.push_screen(CourseMap(Course.read(course_folder()), Progress(stored=keep_progress)))
    except LabError as error:
        app.workbench.tell(str(error), alarming=True)


class CourseApp(LabApp):
    """The map lies over the usual screen, so leaving it leads to a cluster to play with."""

    def __init__(self, course: Course, first: LessonFile | None = None, seed: int = 1) -> None:
        super().__init__(Session(Setup(seed=seed)))
        self._map = CourseMap(course, Progress(), seed, first)

    def on_mount(self) -> None:
        self.push_screen(self._map)
