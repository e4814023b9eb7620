"""What each version of the server does. No other code names a version."""

from lab.node.cluster.steps.rules import Rules
from lab.node.profiles import redis_7_2

__all__ = ["DEFAULT", "PROFILES", "Rules"]

DEFAULT = redis_7_2.PROFILE
PROFILES = {profile.name: profile for profile in [redis_7_2.PROFILE]}
