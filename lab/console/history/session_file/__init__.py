"""The text of a saved session. docs/sessions.md describes the format."""

from lab.console.history.session_file.reader import read
from lab.console.history.session_file.setup_lines import NewerSession
from lab.console.history.session_file.writer import TooLarge, Writer, write

__all__ = ["NewerSession", "TooLarge", "Writer", "read", "write"]
