"""Runs queries on the Ray cluster that this process has joined.

>>> ray.init("auto")
>>> with riffle.ray.connect(workers=8, threads=4, memory_limit="16GB") as db:
...     db.sql("FROM '/shared/logs/*.parquet' ORDER BY ts DESC LIMIT 100").to_arrow()
"""

import os
from importlib.util import find_spec

from riffle._connection import Connection, Setting
from riffle._errors import UserError

__all__ = ["connect"]


class _RayMissingError(UserError, ImportError):
    pass


def connect(
    workers: int,
    *,
    tls_certificate: str | os.PathLike[str] | None = None,
    tls_key: str | os.PathLike[str] | None = None,
    tls_ca: str | os.PathLike[str] | None = None,
    worker_timeout_ms: int | None = None,
    start_timeout_ms: int = 60_000,
    **settings: Setting,
) -> Connection:
    """Starts `workers` Ray actors, and returns a connection whose queries run on them.

    Any setting is a keyword. Each worker reserves `threads` CPUs, by default 1, and `memory_limit`
    bytes, by default 80% of what a node has for that many CPUs. The TLS options are PEM files,
    which every node must have at the same paths. A worker that is silent for `worker_timeout_ms` is
    left out. If Ray has not started them all within `start_timeout_ms`, this raises ResourceError.

    Closing the connection closes its results and removes the actors. If it is dropped instead, they
    are removed once its results are done.
    """
    for name, number in {"workers": workers, "start_timeout_ms": start_timeout_ms}.items():
        if isinstance(number, bool) or not isinstance(number, int) or number < 1:
            raise UserError(f"{name} must be a positive int, not {number!r}")
    if (tls_certificate is None) != (tls_key is None):
        raise UserError("give both tls_certificate and tls_key, or neither")
    if tls_ca is not None and tls_certificate is None:
        raise UserError("tls_ca needs tls_certificate and tls_key, or nothing would be encrypted")
    if find_spec("ray") is None:
        raise _RayMissingError(
            "riffle.ray needs Ray; install it with `pip install ray` or "
            "`conda install -c conda-forge ray-core`"
        )
    from riffle._ray_connection import RayConnection
    from riffle._ray_worker import WorkerOptions

    options = WorkerOptions.make(settings, tls_certificate, tls_key, tls_ca, worker_timeout_ms)
    return RayConnection(workers, options, start_timeout_ms, settings)
