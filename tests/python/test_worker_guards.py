"""What a worker and its coordinator refuse: wrong tokens, certificates, options and messages."""

import os
import subprocess

import pyarrow as pa
import pytest
from pyarrow import flight

import riffle
from support import RIFFLE, run
from worker_processes import TOKEN, WITH_TOKEN, Worker, connect

COUNT = "SELECT count(DISTINCT i % 5000) FROM range(3000000) t(i)"
LEASE = flight.FlightDescriptor.for_path("worker", "output")
NO_TOKEN = {name: value for name, value in os.environ.items() if name != "RIFFLE_TOKEN"}


@pytest.fixture(scope="module")
def worker():
    with Worker("--threads", "1") as started:
        yield started


def client_of(worker):
    return flight.connect(worker.url, generic_options=[("grpc.enable_http_proxy", 0)])


def showing(token):
    headers = [] if token is None else [(b"authorization", f"Bearer {token}".encode())]
    return flight.FlightCallOptions(headers=headers)


def lease(client, options, *messages):
    """Returns the worker's first answer."""
    writer, reader = client.do_exchange(LEASE, options)
    with writer:
        for message in messages:
            writer.write_metadata(message)
        return reader.read_chunk().app_metadata.to_pybytes()


def put(client, options):
    writer, _ = client.do_put(LEASE, pa.schema([]), options)
    writer.close()


VERBS = {
    "Handshake": lambda client, options: client.authenticate_basic_token("a", "b", options),
    "ListFlights": lambda client, options: list(client.list_flights(options=options)),
    "GetFlightInfo": lambda client, options: client.get_flight_info(LEASE, options),
    "GetSchema": lambda client, options: client.get_schema(LEASE, options),
    "DoGet": lambda client, options: client.do_get(flight.Ticket(b""), options),
    "DoPut": put,
    "DoExchange": lease,
    "DoAction": lambda client, options: list(client.do_action("any", options)),
    "ListActions": lambda client, options: client.list_actions(options),
}


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_needs_the_token(worker, verb):
    with client_of(worker) as client:
        for token in [None, "", "wrong", TOKEN[:-1], TOKEN + "0", TOKEN[:-1] + "x"]:
            # pyarrow gives GetSchema's refusal as an OSError.
            refusals = flight.FlightUnauthenticatedError, OSError
            with pytest.raises(refusals, match="the token is missing or wrong"):
                VERBS[verb](client, showing(token))


def test_a_connection_needs_the_token(worker, monkeypatch):
    with pytest.raises(riffle.UserError, match=f"token was refused.*{worker.url}") as refusal:
        riffle.connect(workers=[worker.url], token="mistaken").sql(COUNT)
    assert "mistaken" not in str(refusal.value)
    monkeypatch.delenv("RIFFLE_TOKEN", raising=False)
    with pytest.raises(riffle.UserError, match="set RIFFLE_TOKEN"):
        riffle.connect(workers=[worker.url])
    monkeypatch.setenv("RIFFLE_TOKEN", TOKEN)
    db = riffle.connect(workers=[worker.url])
    result = db.sql(COUNT)
    assert result.fetchall() == [(5000,)]
    assert TOKEN not in f"{db!r} {vars(db)} {result.profile()}"


def test_the_token_may_come_from_a_file(tmp_path):
    (path := tmp_path / "token").write_text("from-a-file\n")
    with Worker("--token-file", path, env=NO_TOKEN) as worker:
        done = run(RIFFLE, "--workers", worker.url, "--token-file", path, COUNT, env=WITH_TOKEN)
    assert done.stdout.split()[-1] == b"5000"


def message(version, body=b""):
    return b"Riffle" + bytes([len(version)]) + version.encode() + body


def test_malformed_messages_are_refused(worker):
    version, options = riffle.__version__, showing(TOKEN)
    with client_of(worker) as client:
        for ticket, cause in [
            (b"../../etc/passwd", "does not come from Riffle"),
            (message(version, b"\2\5ab"), "malformed"),
            (message("0.0.0"), "cannot read a message from Riffle 0.0.0"),
        ]:
            with pytest.raises(pa.ArrowInvalid, match=cause):
                client.do_get(flight.Ticket(ticket), options)
        one_integer = b"Y" + message(version, b"\4\1\5")
        for messages in [b"?"], [b"A"], [b"Yx"], [one_integer, b"A"], [one_integer, b"A" * 99]:
            with pytest.raises(pa.ArrowInvalid, match="malformed"):
                lease(client, options, *messages)
        for plan, cause in [
            (b"nonsense", b"does not come from Riffle"),
            (message(version, b"\0\1\2\3"), b"malformed"),
            (message("0.0.0"), b"run the same version"),
        ]:
            writer, reader = client.do_exchange(
                flight.FlightDescriptor.for_path("w", plan), options
            )
            with writer:
                writer.write_metadata(b"T" + plan)
                assert cause in reader.read_chunk().app_metadata.to_pybytes()
    assert connect(worker).sql(COUNT).fetchall() == [(5000,)]


class Impostor(flight.FlightServerBase):
    """Takes tasks and says nothing of them, and answers every read with `rows`."""

    def __init__(self, rows):
        super().__init__("grpc://127.0.0.1:0")
        self.rows, self.url = rows, f"grpc://127.0.0.1:{self.port}"

    def list_actions(self, _context):
        return []

    def do_exchange(self, _context, _descriptor, reader, _writer):
        for chunk in reader:
            if chunk.app_metadata.to_pybytes() == b"S":
                return

    def do_get(self, _context, _ticket):
        return flight.RecordBatchStream(pa.table({"": self.rows}))


def strings(offsets):
    buffers = [None, pa.array(offsets, pa.int32()).buffers()[1], pa.py_buffer(b"abcd")]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (strings([0, 2, 4]), "cut short"),
        (strings([0, 4000, 4]), "malformed"),
        (pa.array([1, 2]), "other types"),
    ],
    ids=["without an end", "out of bounds", "of another type"],
)
def test_rows_are_checked_on_receipt(rows, cause):
    with Impostor(rows) as impostor, pytest.raises(riffle.Error, match=cause):
        connect(impostor).sql("SELECT i::VARCHAR FROM range(5) t(i)").fetchall()


def certificate(folder, name):
    files = folder / f"{name}.pem", folder / f"{name}.key"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = "subjectAltName=IP:127.0.0.1,DNS:localhost"
    command = [*request.split(), "-addext", names, "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    return files


def test_tls(tmp_path):
    own, key = certificate(tmp_path, "own")
    other, other_key = certificate(tmp_path, "other")
    options = ["--tls-certificate", own, "--tls-ca", own, "--tls-key"]
    with Worker(*options, key) as first, Worker(*options, key, listen="localhost:0") as second:
        assert first.url.startswith("grpc+tls://127.0.0.1:")
        # Each worker reads from the other.
        db = connect(first, second, tls_ca=own, adaptive_execution=False)
        result = db.sql(COUNT)
        assert result.fetchall() == [(5000,)]
        assert [stage["tasks"] for stage in result.profile()["stages"]].count(2) >= 2
        with pytest.raises(riffle.TransientError, match=r"(?i)handshake|certificate"):
            connect(first, tls_ca=other).sql(COUNT)
        with pytest.raises(riffle.TransientError, match="does not answer"):
            riffle.connect(workers=[first.url.replace("+tls", "")], token=TOKEN).sql(COUNT)
    done = run(RIFFLE, "worker", "--listen", "127.0.0.1:0", *options, other_key, env=WITH_TOKEN)
    assert b"the key fits the certificate" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "token", "cause"),
    [
        ([], "", "workers need a token"),
        ([], "a hidden one", "no spaces"),
        (["--token", "hidden"], TOKEN, "use RIFFLE_TOKEN or --token-file"),
        (["--token-file", os.devnull], TOKEN, "is empty"),
        (["--tls-key", __file__], TOKEN, "both a certificate and its key"),
        (["--tls-ca", os.devnull], TOKEN, "not a PEM file"),
        (["--worker-timeout-ms", "0"], TOKEN, "must be from 100"),
        (["--threads", "0"], TOKEN, "threads"),
    ],
    ids=lambda value: value if value != TOKEN and isinstance(value, str) else "",
)
def test_a_worker_refuses_to_start(arguments, token, cause):
    environment = NO_TOKEN | {"RIFFLE_TOKEN": token}
    done = run(RIFFLE, "worker", "--listen", "127.0.0.1:0", *arguments, env=environment)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr.decode()
    assert b"hidden" not in done.stderr


def test_a_port_cannot_be_shared(worker):
    done = run(RIFFLE, "worker", "--listen", worker.url, env=WITH_TOKEN)
    assert f"cannot listen on {worker.url}" in done.stderr.decode()


def test_bad_arguments_of_a_connection(worker):
    for options, cause in [
        ({"workers": worker.url}, "must be a list"),
        ({"workers": [worker.url, worker.url]}, "listed twice"),
        ({"workers": [worker.url.replace("grpc", "http")]}, "not a worker's address"),
        ({"workers": ["grpc://127.0.0.1"]}, "not a worker's address"),
        ({"workers": ["grpc://127.0.0.1:99999"]}, "not a worker's address"),
        ({"workers": [], "worker_timeout_ms": -1}, "positive int"),
        ({}, "need workers="),
    ]:
        with pytest.raises(riffle.UserError, match=cause):
            riffle.connect(token=TOKEN, **options)
