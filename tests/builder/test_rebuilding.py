"""What makes a rebuild quick must not let a stale number, or a warning, through."""

import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

import psutil
import pytest
from books import cell, serving

pytestmark = pytest.mark.slow
TWO = "book/two.md"


def in_parallel(task):
    code = f"import joblib\nprint(joblib.Parallel(2)(joblib.delayed({task})(k) for k in (1, 2)))"
    return f"```{{code-cell}} python\n{code}\n```"


class TestParallelCells:
    @pytest.fixture(autouse=True)
    def one_thread(self, monkeypatch):
        monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def test_a_library_that_started_its_own_threads_does_not_hang_a_task(self, book):
        book.edit("_config.yml", "timeout: 60", "timeout: 30")
        fit = "lightgbm.LGBMRegressor(n_jobs=2, verbose=-1).fit([[0], [1]] * 50, [0, 1] * 50)"
        book.append(TWO, f"```{{code-cell}} python\nimport lightgbm\nmodel = {fit}\n```")
        book.append(TWO, in_parallel(f"lambda k: k * {fit}.n_features_in_"))
        assert "[1, 2]" in book.passes("pin")

    @pytest.mark.parametrize(
        ("task", "words"),
        [
            ("lambda k: __import__('warnings').warn('careful')", "careful"),
            ("lambda k: k / 0", "ZeroDivisionError"),
            ("lambda k: __import__('os')._exit(0)", "terminated abruptly"),
        ],
    )
    def test_a_task_that_goes_wrong_fails_the_page(self, book, task, words):
        book.append(TWO, in_parallel(task))
        outcome = book.shapbook("pin")
        assert outcome.status == 1
        assert TWO in outcome.text
        assert words in outcome.text


def test_a_page_leaves_none_of_joblibs_usual_workers_behind(book):
    code = "joblib.Parallel(2, backend='loky')([joblib.delayed(os.getpid)()])"
    save = f"open('worker', 'w').write(str({code}[0]));"
    book.append(TWO, f"```{{code-cell}} python\nimport joblib, os\n{save}\n```")
    with (book.root / "errors").open("w") as errors:  # a pipe would wait for a lingering worker
        command = [sys.executable, "-m", "shapbook", "build"]
        subprocess.run(command, cwd=book.root, stderr=errors, check=True)
    assert book.read("errors") == ""
    with suppress(psutil.NoSuchProcess):  # one that has ended may still wait to be collected
        assert psutil.Process(int(book.read("book/worker"))).status() == psutil.STATUS_ZOMBIE


def test_serve_rebuilds_and_checks_on_each_save(book):
    with serving(book) as next_build:
        _, address = next_build()
        book.edit("book/index.md", "Welcome", "Bienvenue")
        assert "all match" in next_build()[0]
        assert b"Bienvenue" in urlopen(address + "book/index.html").read()
        book.edit("lib/__init__.py", "0.29", "0.28")
        assert "pinned 58%, now 56%" in next_build()[0]


def test_serve_does_not_build_with_a_package_that_was_since_upgraded(book, tmp_path):
    packages = tmp_path / "site-packages"
    (packages / "early-1.dist-info").mkdir(parents=True)
    # Python imports this module as it starts, so a waiting process holds the old one.
    (packages / "sitecustomize.py").write_text("VERSION = 1")
    book.append(TWO, "Version {eval}`__import__('sitecustomize').VERSION`.")
    with serving(book, PYTHONPATH=str(packages), PYTHONDONTWRITEBYTECODE="1") as next_build:
        _, address = next_build()
        assert b"Version 1." in urlopen(address + "book/two.html").read()
        time.sleep(3)  # for the next build's process to begin its imports
        (packages / "sitecustomize.py").write_text("VERSION = 2")
        (packages / "early-1.dist-info").rename(packages / "early-2.dist-info")
        book.edit("book/index.md", "Welcome", "Bienvenue")
        next_build()
        assert b"Version 2." in urlopen(address + "book/two.html").read()


def test_numba_does_not_load_cffi_but_a_page_still_can(book, tmp_path, monkeypatch):
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra/cffi.py").write_text("FFI = object")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "extra"))
    code = "import sys, numba\nnumba.njit(lambda: 1)()\nassert 'cffi' not in sys.modules"
    book.append(TWO, cell(f"{code}\nimport cffi"))
    book.passes()
