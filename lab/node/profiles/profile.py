"""All that differs from one version of the server to another."""

from __future__ import annotations

from dataclasses import dataclass

from lab.node.cluster.steps.rules import Rules
from lab.node.server.command_table import CommandTable
from lab.node.server.dialect import Dialect


@dataclass(frozen=True, slots=True)
class Profile:
    name: str  # as setups and saved sessions give it
    dialect: Dialect  # what it says to clients
    rules: Rules  # what it decides on the bus

    @property
    def commands(self) -> CommandTable:
        return self.dialect.commands
