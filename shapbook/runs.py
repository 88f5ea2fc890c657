"""Execute pages side by side, each in a process of its own, and keep the results until stale.

A result is reused only while the page's code, every file that it read, the installed packages
and this package are all unchanged. A failed run is never kept.
"""

import json
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from shapbook.files import digest, fingerprint, write_atomically
from shapbook.problems import Problem

if TYPE_CHECKING:
    from shapbook.pages import Page


@dataclass
class Run:
    """The results of a page's steps, and what they depended on."""

    key: str = ""
    results: list[Any] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    version: str = ""  # changes whenever the page is executed
    failure: Problem | None = None


def cores() -> int:
    """Count the processors that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def start_workers() -> Any:
    """Begin the slow imports in the background, and return the means to start a worker."""
    # Pages run side by side, so each gets one thread. A progress bar has no place in a book.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.update(MPLBACKEND="agg", PYTHONHASHSEED="0", TQDM_DISABLE="1")
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")  # macOS's frameworks do not survive a fork
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["shapbook.preload"])
    forkserver.ensure_running()
    return context


def run_pages(
    root: Path, names: list[str], load: Callable[[str], "Page"], timeout: float | None
) -> dict[str, Run]:
    """Return a current run of every page. A stale page starts as soon as it has been loaded."""
    installed, current = environment(), cache(lambda name: fingerprint(root / name))
    runs = {name: _load(root, name) for name in names}
    workers: list[Any] = []
    tasks = {}
    pool = ThreadPoolExecutor(min(cores(), 8))
    try:
        # Longest first, so that no core idles at the end; if unknown, later chapters first.
        for name in sorted(names, key=lambda name: runs[name].seconds)[::-1]:
            page, kept = load(name), runs[name]
            key = digest([installed, page.program])
            if not page.steps:
                runs[name] = Run(key)
            elif kept.key != key or any(current(file) != old for file, old in kept.inputs.items()):
                arguments = (root, page, key, timeout, start_workers(), workers)
                tasks[name] = pool.submit(_execute, *arguments)
        return runs | {name: task.result() for name, task in tasks.items()}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            if worker.is_alive():
                worker.kill()


def _execute(
    root: Path, page: "Page", key: str, timeout: float | None, context: Any, workers: list[Any]
) -> Run:
    print(f"running {page.file}\n", end="", flush=True)
    receiver, sender = context.Pipe(duplex=False)
    steps = [(step.kind, step.code) for step in page.steps]
    worker = context.Process(target=_work, args=(root, (root / page.file).parent, steps, sender))
    workers.append(worker)
    worker.start()
    sender.close()
    run = _collect(page, Run(key, version=uuid4().hex), receiver, timeout)
    if run.failure is None:
        write_atomically(_store(root, page.name), json.dumps(vars(run)))
    worker.join(1 if run.failure else 10)  # time to tidy up, unless it hangs
    worker.kill()
    worker.join()
    return run


def _work(*arguments: Any) -> None:
    from shapbook.worker import execute  # only workers need its imports

    execute(*arguments)


def _collect(page: "Page", run: Run, receiver: Any, timeout: float | None) -> Run:
    step, failure = page.steps[0], None
    try:
        receiver.recv()  # starting up is not on the first cell's clock
        started = time.perf_counter()
        for step in page.steps:  # noqa: B007  # a failure below names the step
            if not receiver.poll(timeout):
                failure = f"did not finish in {timeout:g} s (execute.timeout in _config.yml)"
                break
            result, failure = receiver.recv()
            if failure:
                break
            run.results.append(result)
        else:
            run.inputs, run.seconds = receiver.recv(), time.perf_counter() - started
    except (EOFError, OSError):
        failure = "ended the Python process"
    if failure:
        what = "this cell" if step.kind == "cell" else f"the expression {step.code}"
        run.failure = Problem(page.file, step.line, f"{what} {failure}")
    return run


def _store(root: Path, name: str) -> Path:
    return root / "_build" / "runs" / f"{name}.json"


def _load(root: Path, name: str) -> Run:
    try:
        return Run(**json.loads(_store(root, name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Run()


def environment() -> str:
    """Fingerprint Python, the installed packages and this package."""
    folders = [Path(entry) for entry in sys.path if "-packages" in entry]
    packages = sorted(path.name for folder in folders for path in folder.glob("*-info"))
    own = [fingerprint(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    return digest([sys.version, packages, own])
