"""How workers come and go."""

import os
import signal
import subprocess
import sys
import threading

import pytest
import ray

import riffle
from on_ray.rig import EVENTS
from on_ray.workers import open_files, retries, wait_for, worker_pids

COUNT = "SELECT count(DISTINCT id) FROM events"


def wait_until_gone():
    wait_for(lambda: not worker_pids(), "the workers to go")
    wait_for(lambda: ray.available_resources().get("CPU") == 4, "their CPUs to be free")
    wait_for(
        lambda: all(t.name != "riffle.ray" for t in threading.enumerate()), "the thread to end"
    )


def test_workers_that_do_not_fit(rig):
    with pytest.raises(riffle.ResourceError) as caught:
        rig.riffle(2, threads=3, memoryLimit="1GB", start_timeout_ms=300)
    assert "only 0 of 2 workers within 300 ms" in str(caught.value)
    assert "Each needs 3 CPUs and 1,000 MB" in str(caught.value)
    assert "has 4 CPUs and 4,000 MB" in str(caught.value)
    wait_until_gone()


def test_a_worker_that_cannot_start(rig):
    with pytest.raises(riffle.UserError, match=r"could not start.*/missing\.pem"):
        rig.riffle(1, tls_certificate=rig.folder / "missing.pem", tls_key=rig.folder / "key.pem")
    wait_until_gone()


def test_the_only_worker_comes_back_with_tls_and_close_removes_it(rig):
    certificate, key = rig.folder / "certificate.pem", rig.folder / "key.pem"
    request = (
        "req -x509 -nodes -newkey rsa:2048 -subj /CN=riffle -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True)
    tls = {"tls_certificate": certificate, "tls_key": key, "tls_ca": certificate}
    with rig.riffle(1, threads=2, **tls) as db:
        assert db._fleet._urls[0].startswith("grpc+tls://")
        # By default a worker has 80% of the memory that goes with its CPUs.
        wait_for(lambda: ray.available_resources()["memory"] == 2.4e9, "the reservation")
        (first,) = worker_pids()
        os.kill(first, signal.SIGSTOP)
        running = db.sql(COUNT)
        os.kill(first, signal.SIGKILL)
        wait_for(lambda: not db._fleet._urls, "the death to be known")
        assert db.sql(COUNT).fetchall() == [(EVENTS,)]
        assert running.fetchall() == [(EVENTS,)]
        assert retries(running) > 0

        (second,) = worker_pids()
        unread = db.sql("SET force_spill = true; FROM events ORDER BY note")
        wait_for(lambda: open_files(second, rig.spills), "a spill")
        os.kill(second, signal.SIGSTOP)
    wait_until_gone()
    assert not any(rig.spills.iterdir())
    assert running.fetchall() == [(EVENTS,)]
    with pytest.raises(riffle.InterruptError):
        unread.fetchall()


def test_a_dropped_connection_lasts_until_its_results_are_done(rig):
    db = rig.riffle(1, force_short_queues=True)
    done = db.sql(COUNT)
    done.fetchall()
    # This refers to neither the connection nor its Result.
    batches = iter(db.sql("FROM events"))
    del db
    threading.Event().wait(0.5)
    assert sum(batch.num_rows for batch in batches) == EVENTS
    wait_until_gone()


def test_the_death_of_the_driver_removes_its_workers(rig):
    script = (
        f"import ray, riffle; ray.init({rig.address!r}); db = riffle.ray.connect(1);"
        "print('ready', flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as driver:
        assert driver.stdout.readline() == b"ready\n"
        assert len(worker_pids()) == 1
        driver.kill()
    wait_until_gone()


def test_closing_after_ray_has_shut_down_does_not_start_it(rig):
    db = rig.riffle(1)
    ray.shutdown()
    try:
        db.close()
        with pytest.raises(riffle.UserError, match=r"call ray\.init\(\)"):
            rig.riffle(1)
        assert not ray.is_initialized()
    finally:
        rig.connect()
    wait_until_gone()
