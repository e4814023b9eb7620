"""The side of a node that clients meet: connections, dispatch, blocking and pub/sub."""
