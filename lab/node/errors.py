"""How any part of a node refuses a client's command."""


class CommandError(Exception):
    """Holds the whole text of the error reply: `ERR syntax error`."""
