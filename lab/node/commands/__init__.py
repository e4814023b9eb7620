"""The handlers of the command table. Importing a module adds its rows."""

from lab.node.commands.cluster import admin, migrate, reports, slots  # noqa: F401
from lab.node.commands.data import (  # noqa: F401
    bitmaps,
    expiry,
    hashes,
    keys,
    lists,
    queues,
    scanning,
    sets,
    sorted_algebra,
    sorted_ranges,
    sorted_sets,
    strings,
)
from lab.node.commands.server import (  # noqa: F401
    channels,
    clients,
    config,
    connection,
    functions,
    info,
    introspection,
    process,
    scripts,
    transactions,
)
