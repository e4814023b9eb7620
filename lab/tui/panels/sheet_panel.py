"""A panel that shows a sheet, under a box for the words that its verb would take."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from lab.console.history.session import Session
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.display import printable
from lab.tui.palette import shard_colours
from lab.tui.panels.panel import Panel
from lab.tui.widgets.messages import RunLine
from lab.tui.widgets.sheet_view import SheetView
from lab.views.sheet import Row, Sheet, Span, prose

MAX_QUERY_CHARS = 1000
BACK = "\0"  # what the row that goes back opens: nothing that can be typed


class SheetPanel(Panel):
    """Opening a row puts its words in the box, and Backspace brings back the earlier ones."""

    DEFAULT_CSS = """
    SheetPanel { layout: vertical; padding-left: 1; }
    SheetPanel > Input { width: 1fr; background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("backspace,escape", "back", show=False),
        Binding("up,down", "focus_sheet", show=False),
    ]
    PLACEHOLDER: ClassVar[str] = ""  # untranslated. Without one there is no box

    def __init__(self) -> None:
        super().__init__()
        self.view = SheetView()
        self._shown: tuple[Session, str] | None = None
        self._words = ""
        self._afresh = True  # whether the next drawing forgets the scroll position and the cursor
        self._earlier: tuple[str, ...] = ()
        self._drawn_for: tuple[object, ...] = ()

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        """A LabError is shown in place of the sheet."""
        raise NotImplementedError

    def is_feed(self, words: str) -> bool:
        """Whether the newest rows come last."""
        return False

    def compose(self) -> ComposeResult:
        self.box = Input(
            placeholder=self.PLACEHOLDER and _(self.PLACEHOLDER),
            max_length=MAX_QUERY_CHARS,
            compact=True,
        )
        self.box.display = bool(self.PLACEHOLDER)
        yield from (self.box, self.view)

    def show(self, session: Session, selected: str) -> None:
        self._shown = session, selected
        self._draw()

    def _draw(self, *, afresh: bool = False) -> None:
        self._afresh |= afresh
        if self._shown is None or not self.view.size:
            return  # it is drawn as soon as it has a size
        session, selected = self._shown
        wanted = (session.world, selected, self.view.room)  # a rewind makes a new world
        if self.view.is_held and wanted == self._drawn_for and not self._afresh:
            return
        self._drawn_for = wanted
        try:
            sheet = self.sheet(session, selected, self._words, self.view.room)
        except LabError as error:
            sheet = [prose(printable(str(error)), "warn")]
        if self._earlier:
            sheet = [Row([Span(_("‹ back (Backspace)"), "dim")], opens=BACK), *sheet]
        colours = shard_colours(session.world)
        self.view.display_sheet(
            sheet, colours, is_feed=self.is_feed(self._words), afresh=self._afresh
        )
        self._afresh = False

    def _ask(self, words: str) -> None:
        self._words = self.box.value = words
        self.post_message(SheetView.Pointed(""))
        self._draw(afresh=True)

    def on_sheet_view_resized(self) -> None:
        self._draw()

    def on_sheet_view_released(self) -> None:
        self._draw()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self.box.value.strip() != self._words:
            self._words, self._earlier = self.box.value.strip(), ()
            self._draw(afresh=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.view.focus()

    def on_sheet_view_chosen(self, event: SheetView.Chosen) -> None:
        row = event.row
        if row.opens == BACK:
            self.action_back()
        elif row.opens and row.opens != self._words:
            self._earlier += (self._words,)
            self._ask(row.opens)
        elif row.runs:
            self._drawn_for = ()  # even a held feed shows what comes of it
            self.post_message(RunLine(row.runs))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """With nothing to go back to, Escape is left to the screen."""
        return action != "back" or bool(self._earlier)

    def action_back(self) -> None:
        opened, words, self._earlier = self._words, self._earlier[-1], self._earlier[:-1]
        self._ask(words)
        self.view.point_at(opened)

    def action_focus_sheet(self) -> None:
        self.view.focus()
