"""Real `riffle worker` processes, on loopback."""

import contextlib
import os
import secrets
import signal
import subprocess
import time
from pathlib import Path

import riffle
from support import PATIENCE_SECONDS, RIFFLE

TOKEN = secrets.token_hex(16)
WITH_TOKEN = os.environ | {"RIFFLE_TOKEN": TOKEN}


class Worker:
    def __init__(self, *arguments, listen="127.0.0.1:0", **options):
        command = [RIFFLE, "worker", "--listen", listen, *arguments]
        options = {"env": WITH_TOKEN} | options
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("grpc"), "the worker did not start"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Asserts that it ends cleanly, unless the test has killed it."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            try:
                assert self.process.wait(PATIENCE_SECONDS) == 0
            finally:
                self.kill()
        self.process.stdout.close()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def is_idle(self):
        """Whether none of its threads has had work for a moment."""
        for _ in range(10):
            for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
                with contextlib.suppress(OSError):
                    if (thread / "stat").read_text().rpartition(") ")[2].startswith("R"):
                        return False
            time.sleep(0.005)
        return True

    def files_in(self, folder):
        """Those that it has open, which includes spill files without a name."""
        links = Path(f"/proc/{self.process.pid}/fd").iterdir()
        return [link for link in links if os.path.realpath(link).startswith(str(folder))]


def connect(*workers, **options):
    return riffle.connect(workers=[worker.url for worker in workers], token=TOKEN, **options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
