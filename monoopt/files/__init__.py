"""Tables in files: reading them as people save them, and writing them back with answers."""

from monoopt.files.reading import read_table

__all__ = ["read_table"]
