"""Child processes: their time limit, and that none outlives its use."""

import os
import select
import signal
import subprocess
import sys

import pytest

from symbayes import children

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")
WORKER = """
import os, time
from symbayes.children import ending_after

def work(what, seconds=60):
    with ending_after(seconds):
        if what == "wait":
            time.sleep(2 * seconds)
        if what == "hoard":
            bytes(3 * 2**30)
        if what == "report":
            os.write(os.open(os.environ["PIPE"], os.O_WRONLY), b"busy")
        while what in ("spin", "report"):
            pass
    return os.getpid()
"""


@pytest.fixture(autouse=True)
def worker(tmp_path, monkeypatch):
    (tmp_path / "chores.py").write_text(WORKER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    yield
    children.dismiss()


def test_the_limit_counts_work_and_not_waiting():
    assert children.ask("chores", "wait", 0.2) is not None
    assert children.ask("chores", "spin", 0.2) is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_limited_too():
    assert children.ask("chores", "hoard") is None


def test_a_child_that_was_ended_while_idle_is_replaced():
    first = children.ask("chores", "nothing")
    os.kill(first, signal.SIGKILL)
    os.waitpid(first, 0)
    assert children.ask("chores", "nothing") not in (None, first)


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_a_busy_child_ends_with_its_parent(ending, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = "from symbayes import children; children.ask('chores', 'report', 600)"
    parent = subprocess.Popen([sys.executable, "-c", script], env={**os.environ, "PIPE": str(pipe)})
    with parent, pipe.open("rb", buffering=0) as held_by_child:
        assert held_by_child.read(4) == b"busy"
        parent.send_signal(getattr(signal, ending))
        assert select.select([held_by_child], [], [], 30)[0] and held_by_child.read() == b""
