"""Runs the manual's examples, and follows its links.

A page's `sql`, `ppl`, `python` and `sh` blocks run in their order, in a folder of their own. An
`output` block is what the one before it prints, with `...` for any text; if it starts with
`error:`, that one must fail. The word `skip` after the language marks a block that cannot run here.
"""

import contextlib
import io
import os
import re
import shutil
import sys
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest

import riffle
from support import BUILD, COMPILER, FLIGHTS, RIFFLE, ROOT, run, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OTHER_PAGES = [ROOT / "examples" / "README.md", ROOT / "tests" / "sql" / "README.md"]
# Their commands build, test and measure.
ONLY_LINKS = {"benchmarks.md", "testing.md"}
RUNNABLE = {"sql", "ppl", "python", "sh"}
# `text` is for grammars and what is typed in the shell.
NOT_RUNNABLE = {"text", "cpp", "cmake", "ini", "yaml"}
FENCE = re.compile(r"^ *```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)
SERVER_URL = "grpc://127.0.0.1:7432"

TABLES = {
    "flights": "examples/flights",
    "logs": "logs",
    **{name: f"{name}.parquet" for name in ["trades", "quotes", "orders", "shipments"]},
}


@dataclass
class Example:
    place: str
    language: str
    code: str
    output: str | None = None


def examples_in(page):
    text = page.read_text()
    examples, last = [], None
    for fence in FENCE.finditer(text):
        place = f"{page.name}:{text.count('\n', 0, fence.start()) + 1}"
        label, code = fence.groups()
        if label == "output":
            assert last, f"{place}: no example that runs comes before this output"
            last.output = code
        elif label not in RUNNABLE:
            assert label in NOT_RUNNABLE or label.removesuffix(" skip") in RUNNABLE, (
                f"{place}: unknown language {label!r}"
            )
        last = Example(place, label, code) if label in RUNNABLE else None
        examples += [last] if last else []
    return examples


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples name."""
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(FLIGHTS, folder / "examples" / "flights")
    rows = range(6)
    times = [datetime(2026, 1, 8) + timedelta(hours=12 * row) for row in rows]
    logs = {
        "ts": times,
        "service": ["api", "web"] * 3,
        "level": ["INFO", "ERROR", "ERROR"] * 2,
        "status": [200, 500, 503] * 2,
        "latency_ms": [300 * row for row in rows],
        "req": [{"method": "GET"}] * 6,
        "tags": [["a", "b"], []] * 3,
        "message": [f"line {row}" for row in rows],
    }
    for path in ["logs", "raw", "events/region=eu/day=2026-01-09"]:
        write(folder / path / "0.parquet", logs)
    write(folder / "trades.parquet", {"symbol": ["A"] * 6, "ts": times})
    write(folder / "quotes.parquet", {"symbol": ["A"] * 6, "ts": times, "price": rows})
    write(folder / "orders.parquet", {"order_id": rows})
    write(folder / "shipments.parquet", {"order_id": rows})
    (folder / "export.csv").write_text("amount\n5\n")
    riffle.connect().sql(
        "COPY (SELECT '25/03/2026' AS day, '01234' AS zip) TO ?", [str(folder / "orders-1.csv.gz")]
    )
    (folder / "slowest.sql").write_text("FROM 'logs/' ORDER BY latency_ms DESC LIMIT 3")
    (folder / "dev").write_text('#!/bin/sh\n[ "$1" = run ] && shift && exec riffle "$@"\n')
    (folder / "dev").chmod(0o755)
    return folder


def run_python(code):
    with contextlib.ExitStack() as stack:
        if SERVER_URL in code:
            from server_process import Server

            server = stack.enter_context(Server("-t", "flights=examples/flights"))
            code = code.replace(SERVER_URL, server.url)
        printed = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        exec(code, {})
    return printed.getvalue()


def printed_by(example):
    if example.language == "python":
        return run_python(example.code)
    if example.language == "sh":
        command = ["bash", "-e", "-o", "pipefail", "-c", example.code]
    else:
        command = [RIFFLE, "--format", "table", "-c", example.code]
        command += [f"--table={name}={path}" for name, path in TABLES.items()]
        command += ["--ppl"] if example.language == "ppl" else []
    done = run(*command, text=True)
    must_fail = (example.output or "").startswith("error:")
    assert done.returncode == int(must_fail), f"{example.place}: {done.stderr}"
    return done.stderr if must_fail else done.stdout


def shows(output, printed):
    """A page may wrap long lines."""
    parts = [re.escape(" ".join(part.split())) for part in output.split("...")]
    return re.fullmatch(".*".join(parts), " ".join(printed.split()))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in ONLY_LINKS], ids=lambda page: page.name
)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    indented = re.search(r"\n\n {4}.*", FENCE.sub("```", page.read_text()))
    assert not indented, "only a fenced block can say whether it runs"
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "page"))
    monkeypatch.setenv("PATH", str(BUILD), prepend=os.pathsep)
    for example in examples_in(page):
        printed = printed_by(example)
        if example.output is not None:
            assert shows(example.output, printed), f"{example.place} prints:\n{printed}"


def cpp_blocks_in(name):
    fences = FENCE.findall((ROOT / "docs" / name).read_text())
    blocks = [code for label, code in fences if label == "cpp"]
    assert blocks
    return blocks


def test_the_examples_of_the_cpp_api_compile(tmp_path):
    includes, functions = [], []
    for number, code in enumerate(cpp_blocks_in("cpp.md")):
        includes += re.findall(r"^#include.*", code, re.MULTILINE)
        body = re.sub(r"^#include.*", "", code, flags=re.MULTILINE)
        functions.append(f"void example_{number}(const std::string& token) {{ {body} }}")
    folders = [f"-I{ROOT / 'include'}", f"-I{sys.base_prefix}/include"]
    source = "\n".join(includes + functions)
    (tmp_path / "examples.cc").write_text(source)
    done = run(
        COMPILER, "-std=c++20", "-fsyntax-only", *folders, tmp_path / "examples.cc", text=True
    )
    assert done.returncode == 0, done.stderr


def test_the_code_that_the_guide_to_extending_quotes_is_in_the_source():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.cc"))
    for code in cpp_blocks_in("extending.md"):
        for part in re.split(r"\n\n|.*// \.\.\.\n|\}\);\n$", code):
            assert part in source


def anchors_of(page):
    """As GitHub makes them."""
    anchors = set()
    for heading in re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE):
        anchor = name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{name}-{repeats}"
        anchors.add(anchor)
    return anchors


def links_of(page):
    """The file and the anchor of each link within the repository."""
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text()))
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_the_links_resolve():
    broken = [
        f"{page.name} -> {path}#{anchor}"
        for page in PAGES + OTHER_PAGES
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    readme, *manual = PAGES
    assert set(manual) <= {path for path, _ in links_of(readme)}
