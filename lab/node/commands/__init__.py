"""The handlers of the command table. A profile lists the modules that its server has."""
