"""The actors of one connection."""

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from functools import partial
from typing import Any

import ray
from ray.exceptions import RayActorError

from riffle._errors import Error, ResourceError, TransientError
from riffle._ray_worker import RiffleWorker, WorkerOptions

IDLE_CHECK_SECONDS = 0.1
# Between calls to an actor that Ray is restarting.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.1, 2.0


def _session() -> tuple[str, str] | None:
    """Tells one ray.init() from the next."""
    if not ray.is_initialized():
        return None
    context = ray.get_runtime_context()
    return context.get_node_id(), context.get_job_id()


def _start_error(error: BaseException) -> Error:
    cause = getattr(error, "cause", None)
    if isinstance(cause, Error):
        return type(cause)(f"a worker could not start: {cause}")
    return TransientError(
        f"Ray could not start a worker; is Riffle installed on every node? {error}"
    )


def _amounts(cpus: float, memory: float) -> str:
    return f"{cpus:g} CPU{'' if cpus == 1 else 's'} and {memory / 1e6:,.0f} MB"


class Fleet:
    """Keeps `announce` told of the URLs of the workers that are alive. Ray restarts the others."""

    def __init__(self, options: WorkerOptions, announce: Callable[[list[bytes]], None]) -> None:
        self._options = options
        self._announce = announce
        self._session = _session()
        self._urls: dict[int, str] = {}
        self._has_workers = threading.Event()
        # Guards the actors, and is held around each call to Ray.
        self._lock = threading.RLock()
        self._actors: list[Any] = []
        # Ray's threads and the garbage collector must not wait, so they leave their work here.
        self._chores: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._is_needed: Callable[[], bool] | None = None

    def start(self, count: int, timeout_ms: int) -> None:
        actor = ray.remote(
            num_cpus=self._options.threads,
            memory=self._options.memory_limit,
            max_restarts=-1,
            scheduling_strategy="SPREAD",
        )(RiffleWorker)
        try:
            self._actors.extend(actor.remote() for _ in range(count))
            methods = [one.start.options(max_task_retries=-1) for one in self._actors]
            starts = [method.remote(self._options).future() for method in methods]
            started, waiting = wait(starts, timeout_ms / 1000, FIRST_EXCEPTION)
            for start in started:
                if error := start.exception():
                    raise _start_error(error)
            if waiting:
                raise self._placement_error(len(started), count, timeout_ms)
            for index, start in enumerate(starts):
                self._serve(index, start.result())
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._supervise, name="riffle.ray", daemon=True).start()

    def wait_for_a_worker(self, timeout_ms: int) -> None:
        self._has_workers.wait(timeout_ms / 1000)

    def close(self) -> None:
        with self._lock:
            actors, self._actors = self._actors, []
            # ray.shutdown() has removed them already, and a call after it would start Ray anew.
            if _session() == self._session:
                for actor in actors:
                    ray.kill(actor)
        self._has_workers.set()
        self._chores.put(lambda: None)

    def close_unless(self, is_needed: Callable[[], bool]) -> None:
        """Closes it as soon as `is_needed` is false. Safe to call from a finalizer."""
        self._is_needed = is_needed
        self._chores.put(lambda: None)

    def _supervise(self) -> None:
        while self._actors:
            try:
                chore = self._chores.get(timeout=IDLE_CHECK_SECONDS if self._is_needed else None)
            except queue.Empty:
                chore = None
            with self._lock:
                if _session() != self._session or (self._is_needed and not self._is_needed()):
                    self.close()
                elif chore and self._actors:
                    chore()
        # Ray may keep the callbacks, which must not keep the connection's threads.
        del self._announce

    def _when_done(self, future: Future[Any], chore: Callable[[Future[Any]], None]) -> None:
        future.add_done_callback(lambda _: self._chores.put(partial(chore, future)))

    def _start_again(self, index: int, pause: float) -> None:
        start = self._actors[index].start.remote(self._options).future()
        self._when_done(start, partial(self._on_restart, index, pause))

    def _on_restart(self, index: int, pause: float, start: Future[str]) -> None:
        error = start.exception()
        if error is None:
            self._serve(index, start.result())
        elif isinstance(error, RayActorError):
            # It is not back yet. Ray could retry the call, but would print a warning each time.
            again = partial(self._start_again, index, min(1.2 * pause, LONGEST_PAUSE_SECONDS))
            timer = threading.Timer(pause, self._chores.put, [again])
            timer.daemon = True
            timer.start()
        else:
            logging.getLogger("riffle").warning("%s; going on without it", _start_error(error))
            ray.kill(self._actors[index])

    def _serve(self, index: int, url: str) -> None:
        self._urls[index] = url
        self._announce_urls()
        self._when_done(self._actors[index].serve.remote().future(), partial(self._on_death, index))

    def _on_death(self, index: int, _: Future[None]) -> None:
        del self._urls[index]
        self._announce_urls()
        self._start_again(index, FIRST_PAUSE_SECONDS)

    def _announce_urls(self) -> None:
        # A new worker can get the port of one whose death is not known yet.
        self._announce([url.encode() for url in dict.fromkeys(self._urls.values())])
        (self._has_workers.set if self._urls else self._has_workers.clear)()

    def _placement_error(self, started: int, count: int, timeout_ms: int) -> Error:
        total, free = (
            _amounts(resources.get("CPU", 0), resources.get("memory", 0))
            for resources in (ray.cluster_resources(), ray.available_resources())
        )
        return ResourceError(
            f"Ray started only {started} of {count} workers within {timeout_ms} ms. Each needs "
            f"{_amounts(self._options.threads, self._options.memory_limit)} on one node. The "
            f"cluster has {total}, of which {free} are free. Lower workers, threads or "
            "memory_limit, add nodes, or raise start_timeout_ms"
        )
