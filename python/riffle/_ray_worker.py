"""The Ray actor. It only starts the C++ worker, which then talks to its peers by itself."""

import asyncio
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import ray

from riffle import _native
from riffle._connection import Setting, encode_settings
from riffle._errors import UserError

type Path = str | os.PathLike[str] | None

# For a cluster that has no node with CPUs until its autoscaler adds one.
USUAL_BYTES_PER_CPU = 2 << 30


def _bytes_per_cpu(threads: int) -> float:
    """The least that any node has, of those that could take a worker."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    shares = [n["memory"] / n["CPU"] for n in nodes if n.get("CPU", 0) >= threads and "memory" in n]
    return float(min(shares, default=USUAL_BYTES_PER_CPU))


def _absolute(name: str, path: Path) -> str:
    if path is not None and not isinstance(path, str | os.PathLike):
        raise UserError(f"{name} must be a path, not {type(path).__name__}")
    return "" if path is None else os.path.abspath(path)


@dataclass(frozen=True)
class WorkerOptions:
    threads: int
    memory_limit: int
    # Empty for each node's own default.
    temp_directory: str
    tls_certificate: str
    tls_key: str
    tls_ca: str
    timeout_ms: int | None
    token: str = field(repr=False, default_factory=secrets.token_hex)

    @classmethod
    def make(
        cls,
        settings: Mapping[str, Setting],
        tls_certificate: Path,
        tls_key: Path,
        tls_ca: Path,
        timeout_ms: int | None,
    ) -> Self:
        threads, memory_limit, temp_directory = _native.resources(encode_settings(settings))
        # Most of Ray's functions would otherwise start a cluster of their own.
        if not ray.is_initialized():
            raise UserError("Ray is not initialized; call ray.init() before riffle.ray.connect()")
        threads = threads or 1
        return cls(
            threads,
            memory_limit or int(0.8 * threads * _bytes_per_cpu(threads)),
            os.path.abspath(os.fsdecode(temp_directory)) if temp_directory else "",
            _absolute("tls_certificate", tls_certificate),
            _absolute("tls_key", tls_key),
            _absolute("tls_ca", tls_ca),
            timeout_ms,
        )


class RiffleWorker:
    def __init__(self) -> None:
        self._server: _native.Worker | None = None

    async def start(self, options: WorkerOptions) -> str:
        """Returns its URL. Ray stores a constructor's arguments, so the token comes this way."""
        if self._server is None:
            settings = {"threads": str(options.threads), "memory_limit": str(options.memory_limit)}
            if options.temp_directory:
                settings["temp_directory"] = options.temp_directory
            self._server = _native.Worker(
                ray.util.get_node_ip_address(),  # type: ignore[no-untyped-call]
                0,
                options.token,
                settings,
                options.tls_certificate,
                options.tls_key,
                options.tls_ca,
                options.timeout_ms,
            )
        return self._server.url

    async def serve(self) -> None:
        """Lasts as long as the worker does, so that its caller hears when that has died."""
        if self._server is not None:
            await asyncio.Event().wait()
