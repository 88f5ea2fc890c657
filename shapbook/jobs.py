"""Let a page's ``n_jobs`` use forks of the page's own process.

joblib's usual workers import everything afresh, which takes longer than most experiments in a
book. They also read files and warn out of the build's sight.
"""

import atexit
import io
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import redirect_stderr
from typing import Any

import joblib
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import LokyBackend

from shapbook import inputs


def end_with_parent() -> None:
    """Leave no process behind, however the one that started this one ends."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def end_workers() -> None:
    """Dismiss joblib's usual workers, which would idle for minutes and keep the page waiting."""
    if multiprocessing.active_children():
        get_reusable_executor(reuse=True).shutdown()
        atexit._run_exitfuncs()  # they remove joblib's temporary folders, and a fork skips them


def use_forks() -> None:
    """Make forks joblib's default, whenever a fork is safe."""

    def choose(**options: Any) -> Any:
        return LokyBackend(**options) if _has_native_threads() else Forks(**options)

    if sys.platform == "linux":
        joblib.register_parallel_backend("forks", choose, make_default=True)


class Forks(joblib.ParallelBackendBase):
    """A joblib back end whose workers are forked anew for each parallel call."""

    supports_retrieve_callback = True

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Read ``n_jobs`` as joblib does: -1 is every core, and -2 all but one."""
        if n_jobs == 0:
            raise ValueError("n_jobs cannot be 0.")
        return max(1, n_jobs + (joblib.cpu_count() + 1) * (n_jobs < 0)) if n_jobs else 1

    def configure(self, n_jobs: int | None = 1, *_: Any, **__: Any) -> int:
        """Note the number of workers. With one, joblib runs the tasks itself."""
        self._workers = self.effective_n_jobs(n_jobs)
        self._pool: ProcessPoolExecutor | None = None
        return self._workers

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        """Start one task."""
        self._pool = self._pool or ProcessPoolExecutor(
            self._workers, multiprocessing.get_context("fork"), end_with_parent
        )
        future = self._pool.submit(_perform, _portable(func))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        """Return a task's result, and count what it read and warned of as the page's own."""
        result, read, warned = out.result()
        for file, state in read.items():
            inputs.READ.setdefault(file, state)
        sys.stderr.write(warned)
        return result

    def terminate(self) -> None:
        """End the workers."""
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            # Linux lists the pool's threads for a moment longer than Python does.
            deadline = time.monotonic() + 0.2
            while _has_native_threads() and time.monotonic() < deadline:
                time.sleep(0.001)
        self._pool = None


def _has_native_threads() -> bool:
    """Look for threads that compiled code has started. OpenMP's would hang a fork."""
    return len(os.listdir("/proc/self/task")) > threading.active_count()


def _perform(task: Callable[[], Any]) -> tuple[Any, dict[str, str], str]:
    with redirect_stderr(io.StringIO()) as warned:
        return _portable(task()), inputs.READ, warned.getvalue()


def _portable(thing: Any) -> Any:
    """Plain pickle refuses lambdas and local functions."""
    return joblib.wrap_non_picklable_objects(thing, keep_wrapper=False)
