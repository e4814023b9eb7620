"""`python -m lab.tui.visit` is a public name for what `lab.web.page_process` does."""

import sys

from lab.tui.launch import show_session_file

if __name__ == "__main__":
    show_session_file(*sys.argv[1:])
