"""The panels that are tabs."""

from lab.tui.panels.beliefs import BeliefsPanel
from lab.tui.panels.event_log import EventLog
from lab.tui.panels.keys import KeysPanel
from lab.tui.panels.ledger import LedgerPanel
from lab.tui.panels.logs import LogsPanel
from lab.tui.panels.node import NodePanel
from lab.tui.panels.packets import PacketsPanel
from lab.tui.panels.panel import Panel
from lab.tui.panels.route import RoutePanel
from lab.tui.panels.sequence import SequencePanel
from lab.tui.panels.story import StoryPanel

# In the order of their tabs. Each is made at the start, and mounted when it is first opened.
PANELS: tuple[type[Panel], ...] = (
    RoutePanel,
    StoryPanel,
    BeliefsPanel,
    PacketsPanel,
    SequencePanel,
    KeysPanel,
    LedgerPanel,
    LogsPanel,
    NodePanel,
)

# Untranslated. The event log is a tab too, in a small window.
TITLES = {panel.NAME: panel.TITLE for panel in PANELS} | {EventLog.NAME: EventLog.TITLE}
