"""Help on the panels, starting with the one in use, and on the keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from lab.i18n import N_, _
from lab.tui.frame.controls import Control, key_names
from lab.tui.palette import ACCENT
from lab.tui.widgets.text_log import Page

KEY_WIDTH = 13
OTHER_KEYS = {
    "Tab": N_("Complete a word or, with no text, go to the next panel"),
    "Esc": N_("Stop a long line, pause, or go back to the prompt"),
}


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,f1,q,enter", "dismiss")]

    def __init__(self, topics: Sequence[tuple[str, str]], controls: Sequence[Control]) -> None:
        """Each topic is a title and its help, both untranslated."""
        super().__init__()
        self._topics, self._controls = topics, controls

    def compose(self) -> ComposeResult:
        page = Page()
        page.paragraphs = list(self._paragraphs())
        page.border_title = _("Help")
        page.border_subtitle = _("Arrow keys scroll, Esc closes")
        yield page

    def on_click(self) -> None:
        self.dismiss()

    def _paragraphs(self) -> Iterator[Text]:
        keys = {key_names(control): control.summary for control in self._controls if control.keys}
        for number, (title, text) in enumerate(self._topics):
            yield Text(_(title), f"bold {ACCENT}")
            yield from map(Text, _(text).split("\n"))
            yield Text()
            if number == 0:
                yield Text(_("Keyboard"), f"bold {ACCENT}")
                for key, summary in (keys | OTHER_KEYS).items():
                    yield Text.assemble((key.ljust(KEY_WIDTH), "bold"), _(summary))
                yield Text()
