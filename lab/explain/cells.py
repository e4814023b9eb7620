"""Fitting text to a width in terminal cells, measured as the screen measures it."""

from rich.cells import cell_len, set_cell_size


def pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def clip(text: str, width: int) -> str:
    text = text[: 4 * width + 4]  # a key can be megabytes long
    if cell_len(text) <= width:
        return text
    if width < 1:
        return ""
    # A wide character that is cut in two leaves a space, which is not the text's own.
    kept = set_cell_size(text, width - 1)
    return (kept if text.startswith(kept) else kept[:-1]) + "…"
