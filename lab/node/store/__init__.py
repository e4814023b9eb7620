"""A node's data: the keyspace, the types of value, and their RDB form."""
