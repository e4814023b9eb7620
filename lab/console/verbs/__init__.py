"""The lab's own verbs. Each module lists its own in `VERBS`, in the order of `:help`."""
