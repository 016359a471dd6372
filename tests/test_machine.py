"""Machines unlike a developer's: containers, memory caps, full disks and legacy code pages."""

import contextlib
import csv
import io
import resource
import runpy
import subprocess
import sys
from pathlib import Path

import numba
import psutil
import pytest

import neorec
from neorec import disk, machine, parallel
from neorec.cli import main
from neorec.cli.terminal import Format, show
from neorec.errors import TooLarge, Unavailable

linux_only = pytest.mark.skipif(not psutil.LINUX, reason="needs Linux's limits or its /dev/full")
KERNEL = "from neorec.parallel import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@contextlib.contextmanager
def ulimit(kind, size):
    before = resource.getrlimit(kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # or an import could leave half a .pyc
        resource.setrlimit(kind, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(kind, before)


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Give this process a control group with these files."""

    def create(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(machine, "CGROUP", tmp_path)

    return create


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": 50000, "cpu/cpu.cfs_period_us": 100000}, 1),
        ({"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_threads_stay_within_a_cpu_quota_unless_chosen(container, monkeypatch, files, threads):
    container(files)
    monkeypatch.setattr(parallel, "_cpu_quota", machine.cpu_quota)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 64)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    assert parallel.threads() == threads
    monkeypatch.setenv("NUMBA_NUM_THREADS", "64")
    assert parallel.threads() == 64


@pytest.mark.parametrize("when", ["from the start", "by the first call"])
def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path, monkeypatch, when):
    (tmp_path / "kernels.py").write_text(KERNEL)
    cache = tmp_path / "__pycache__"  # A file in its place stops root too.
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(cache))
    if when == "from the start":
        cache.touch()
    double = runpy.run_path(str(tmp_path / "kernels.py"))["double"]
    if cache.is_dir():
        cache.rmdir()
        cache.touch()
    assert double(21) == 42


def test_the_default_method_is_imported_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "IPythonCacheLocator")  # It suits no file.
    subprocess.run([sys.executable, "-c", "import neorec.methods.blend.blend"], check=True)


def test_a_kernel_is_cached_where_it_can_be(tmp_path, monkeypatch):
    (tmp_path / "kernels.py").write_text(KERNEL)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    assert runpy.run_path(str(tmp_path / "kernels.py"))["double"](21) == 42
    assert list(tmp_path.glob("__pycache__/*.nbc"))


def test_a_refusal_names_the_containers_limit(container):
    container({"memory.max": 1_000_000_000, "memory.stat": "anon 400000000"})
    with pytest.raises(TooLarge, match=r"0\.6 GB is free.*container is limited to 1\.0 GB"):
        machine.require_memory(2e9, "This", "Do less.")


@linux_only
def test_work_is_planned_within_ulimit():
    with ulimit(resource.RLIMIT_AS, psutil.Process().memory_info().vms + 10**9):
        assert machine.available_memory() < 1.1e9


def test_too_low_a_ulimit_is_named_at_once(cli, monkeypatch):
    monkeypatch.setattr(machine, "_process_memory", lambda: [(600_000_000, 0)])
    assert "`ulimit` limits this process to 0.6 GB" in cli("db", "status").stderr


def test_running_out_of_memory_names_the_limit(container, cli, monkeypatch):
    container({"memory.max": 1_000_000_000, "memory.stat": "anon 0"})
    monkeypatch.setattr("neorec.cli.db.Server", lambda: bytearray(1 << 60))
    ended = cli("db", "status")
    assert ended.returncode == 1
    assert "Out of memory. This container is limited to 1.0 GB" in ended.stderr


def test_a_write_that_does_not_fit_names_the_file_and_keeps_the_old_one(tmp_path):
    file = tmp_path / "page.html"
    file.write_text("old")
    with (
        pytest.raises(Unavailable, match=f"Cannot write {file}"),
        ulimit(resource.RLIMIT_FSIZE, 100),
        disk.private_file(file) as draft,
    ):
        draft.write_text("new" * 100)
    assert [(x, x.read_text()) for x in tmp_path.iterdir()] == [(file, "old")]


@pytest.mark.parametrize("room", [200, 5000])
def test_a_model_that_does_not_fit_names_its_folder(tmp_path, room):
    model = neorec.fit("popular", neorec.read("demo"))
    with (
        pytest.raises(Unavailable, match=f"Cannot write {tmp_path / 'model'}"),
        ulimit(resource.RLIMIT_FSIZE, room),
    ):
        neorec.save_model(model, tmp_path / "model")
    assert not list(tmp_path.iterdir())


@linux_only
@pytest.mark.parametrize(
    "command", ["analyze map --view commute -o", "evaluate -m popular --report"]
)
def test_a_page_on_a_full_disk_is_named(cli, command):
    Path("full.html").symlink_to("/dev/full")
    ended = cli(*command.split(), "full.html", "demo")
    assert "Cannot write full.html: No space left" in ended.stderr


@pytest.mark.parametrize(
    ("format", "expected"),
    [("table", b"\xe9\\u5343"), ("csv", "é千".encode()), ("json", b"\\u00e9\\u5343")],
)
def test_output_redirected_under_cp1252_loses_nothing(tmp_path, monkeypatch, format, expected):
    output = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "é千"))
    monkeypatch.setenv("COLUMNS", "300")
    monkeypatch.setattr(sys, "argv", ["neorec", "db", "status", "--format", format])
    with contextlib.redirect_stdout(output), pytest.raises(SystemExit) as ended:
        main()
    assert not ended.value.code
    assert expected in output.buffer.getvalue()


def test_a_heading_is_text_too(capsys):
    show([{"\x1b[2JAlien": 1}], Format.table)
    assert "\N{REPLACEMENT CHARACTER}[2JAlien" in capsys.readouterr().out


def test_csv_leaves_a_plain_number_alone(capsys):
    numbers, formulas = ["-1", "+2.5", "-1e-3", "-.5"], ["-1+1", "-", "-e1", "-1\n=A1", "@1"]
    show([{"id": text} for text in numbers + formulas], Format.csv)
    cells = [row["id"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out))]
    assert cells == numbers + [f"'{text}" for text in formulas]
