"""A SQL engine for Parquet that reads only what an ordered answer needs.

>>> db = riffle.connect()
>>> db.sql("FROM 'logs/*.parquet' ORDER BY ts DESC LIMIT ?", [100]).to_arrow()
"""

from riffle import _native
from riffle._connection import Connection, connect
from riffle._errors import (
    Error,
    InternalError,
    InterruptError,
    ResourceError,
    TransientError,
    UserError,
)
from riffle._result import Result

__version__ = _native.version

__all__ = [
    "Connection",
    "Error",
    "InternalError",
    "InterruptError",
    "ResourceError",
    "Result",
    "TransientError",
    "UserError",
    "connect",
]

# Tracebacks and pickles should hold the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
