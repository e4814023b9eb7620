"""The names of places that are not nodes."""

LOOPBACK = "127.0.0.1"
CLIENT = "client"  # where the console runs, and any other client that sits beside no node
ANYWHERE = "all"
