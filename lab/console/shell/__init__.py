"""Shell lines from tutorials: `redis-cli ...` and `redis-server ...`.

No shell is ever run and no file is read. The lab understands the little that tutorials use around
those two programs, and refuses the rest by name.
"""
