"""A cluster's shape and settings, and reading them from CLUSTER NODES, redis.conf and zones."""
