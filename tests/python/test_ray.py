"""riffle.ray. Nothing here may start Ray: on_ray/ does, under tools/loopback-only."""

import subprocess
import sys

import pytest

import riffle
from support import LOOPBACK_ONLY, ROOT, run


def test_on_a_real_cluster():
    command = [LOOPBACK_ONLY, sys.executable, "-m", "pytest", ROOT / "tests/python/on_ray"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr


def test_riffle_works_without_ray():
    script = """
import sys, riffle
connect = riffle.ray.connect
assert "ray" not in sys.modules
sys.modules["ray"] = None
assert riffle.connect().sql("SELECT 7").fetchall() == [(7,)]
connect(workers=2)
"""
    assert b"riffle.ray needs Ray; install it with" in run(sys.executable, "-c", script).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "workers must be a positive int, not 0"),
        ({"workers": ["grpc://127.0.0.1:1"]}, "workers must be a positive int"),
        ({"workers": 1, "start_timeout_ms": 0.5}, "start_timeout_ms must be a positive int"),
        ({"workers": 1, "tls_key": "key.pem"}, "both tls_certificate and tls_key"),
        ({"workers": 1, "tls_ca": "ca.pem"}, "tls_ca needs tls_certificate"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(riffle.UserError, match=message):
        riffle.ray.connect(**options)
