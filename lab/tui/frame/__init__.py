"""The frame around the parts: the workbench that joins them, its top row, keys, menus and help."""
