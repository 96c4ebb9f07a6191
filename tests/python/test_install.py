"""What `cmake --install` puts in a prefix, used from elsewhere."""

import os
import re
import sys
import tomllib

import pytest

import riffle
from support import BUILD, COMPILER, FLIGHTS, IS_SANITIZED, LAST_FROM_SFO, ROOT, run
from worker_processes import TOKEN, Worker

WITH_COMPILER = f"-DCMAKE_CXX_COMPILER={COMPILER}"
QUERY = [LAST_FROM_SFO, "-t", f"flights={FLIGHTS}", "--format", "csv"]


def output_of(*command, **options):
    done = run(*command, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(component, prefix):
    output_of("cmake", "--install", BUILD, "--component", component, "--prefix", prefix)
    return prefix


def destinations(text):
    return re.findall(r"\b[A-Z]{3}\b", text)


def run_python(site, code, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site)}
    return run(sys.executable, "-c", code, *arguments, cwd=site, env=environment, text=True)


COMMAND = "import _riffle_loader, sys; sys.exit(_riffle_loader.main())"


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return install("native", tmp_path_factory.mktemp("native"))


@pytest.fixture
def site(tmp_path):
    return install("python", tmp_path)


def test_the_command_finds_its_plugin(native):
    command = [native / "bin" / "riffle", *QUERY]
    assert destinations(output_of(*command, cwd=native)) == ["ORD", "IAD", "ATL"]
    with Worker() as worker:
        environment = os.environ | {"RIFFLE_TOKEN": TOKEN, "LD_DEBUG": "files"}
        done = run(*command, "--workers", worker.url, env=environment, text=True)
    assert destinations(done.stdout) == ["ORD", "IAD", "ATL"]
    assert f"{native}/bin/../lib/libriffle_net.so" in done.stderr
    assert str(BUILD) not in done.stderr


@pytest.mark.skipif(IS_SANITIZED, reason="the example would need the sanitizer too")
def test_the_example_builds_with_find_package(native, tmp_path):
    prefixes = f"-DCMAKE_PREFIX_PATH={native};{sys.prefix}"
    output_of("cmake", "-S", ROOT / "examples", "-B", tmp_path, "-GNinja", prefixes, WITH_COMPILER)
    output_of("cmake", "--build", tmp_path)
    program = tmp_path / "latest_flights"
    assert destinations(output_of(program, FLIGHTS, "SFO")) == ["ORD", "IAD", "ATL"]
    failed = run(program, tmp_path / "none", "SFO")
    assert (failed.returncode, b"no files match" in failed.stderr) == (1, True)


def test_the_python_package_has_the_module_and_the_command(site):
    code = "import riffle; print(riffle.__file__, riffle.connect().sql('SELECT 7').fetchall())"
    assert run_python(site, code).stdout == f"{site}/riffle/__init__.py [(7,)]\n"
    assert destinations(run_python(site, COMMAND, *QUERY).stdout) == ["ORD", "IAD", "ATL"]
    assert run_python(site, COMMAND, "--no-such-option").returncode == 2


@pytest.mark.parametrize("code", ["import riffle", COMMAND])
def test_a_library_that_cannot_be_loaded_is_named_with_its_package(site, code):
    for path in (site / "riffle").glob("*.so"):
        path.write_bytes(path.read_bytes().replace(b"libre2.so.", b"libre2.no."))
    done = run_python(site, code)
    assert done.returncode == 1
    assert re.search(r"Get libre2\.no\.\d+ with `conda install -c conda-forge re2`", done.stderr)


def test_a_build_names_every_library_that_it_lacks(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ["hwy", "simdjson"]]
    prefix = f"-DCMAKE_PREFIX_PATH={sys.prefix}"
    done = run(
        "cmake", "-S", ROOT, "-B", tmp_path, "-GNinja", prefix, WITH_COMPILER, *hidden, text=True
    )
    assert done.returncode == 1
    assert "conda install -c conda-forge libhwy simdjson\n" in done.stderr


def test_every_package_has_the_same_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    recipe = (ROOT / "recipe" / "recipe.yaml").read_text()
    assert project["version"] == riffle.__version__
    assert f"\n  version: {riffle.__version__}\n" in recipe
