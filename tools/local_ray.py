"""A real Ray cluster of several nodes on this machine, for the tests and the benchmark."""

import contextlib
import os
import signal
from pathlib import Path
from typing import Any, Self

import ray
from ray.cluster_utils import Cluster

SYSTEM_CONFIG = {
    # Ray would lower its workers' priority, and any other load would then starve them.
    "worker_niceness": 0,
    # Its defaults take a quarter of a minute to miss a node.
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 200,
    "health_check_failure_threshold": 3,
}


def _raylet_pid(node: Any) -> int:
    return int(node.all_processes["raylet"][0].process.pid)


class LocalRay:
    """Connects this process to a head without CPUs, and `nodes` others that each have `cpus` and
    `memory` bytes. Their processes get the further environment `variables`."""

    def __init__(self, nodes: int, cpus: int, memory: int, **variables: str) -> None:
        if "RIFFLE_LOOPBACK_ONLY" not in os.environ:
            raise RuntimeError("Ray may only be started under tools/loopback-only")
        os.environ["RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO"] = "0"  # Or Ray warns of a new default.
        self._node = {"num_cpus": cpus, "memory": memory, "env_vars": variables}
        self._cluster: Any = Cluster()
        self._add(num_cpus=0, memory=0, no_monitor=True, _system_config=SYSTEM_CONFIG)
        for _ in range(nodes):
            self.add_node()
        self.address: str = self._cluster.address
        self.connect()

    def connect(self) -> None:
        ray.init(self.address, log_to_driver=False, logging_level="error")

    def add_node(self) -> None:
        self._add(**self._node)

    def remove_node(self, raylet_pid: int) -> None:
        """As if its machine had failed."""
        (node,) = (n for n in self._cluster.worker_nodes if _raylet_pid(n) == raylet_pid)
        self._kill(node)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        ray.shutdown()
        for node in reversed(self._cluster.list_all_nodes()):
            self._kill(node)

    def _kill(self, node: Any) -> None:
        # Its workers and agents would outlive the raylet by up to a minute.
        children: list[int] = []
        for thread in Path(f"/proc/{_raylet_pid(node)}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                children += map(int, thread.read_text().split())
        self._cluster.remove_node(node, allow_graceful=False)
        for pid in children:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def _add(self, **options: object) -> None:
        self._cluster.add_node(
            object_store_memory=80 << 20,
            include_dashboard=False,
            include_log_monitor=False,
            **options,
        )
