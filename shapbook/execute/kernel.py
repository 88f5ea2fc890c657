"""The inside of a page's process: a stock ipykernel, and the build's hooks into it.

The hooks send the client *notes*, which are messages of their own type and never outputs.
"""

import ast
import builtins
import json
import multiprocessing
import os
import re
import sys
import tempfile
import traceback
import warnings
from fractions import Fraction
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn
from ipykernel.kernelapp import IPKernelApp
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from traitlets.config import Config

from shapbook.coding.exercise import Exercise
from shapbook.execute import claims, inputs, jobs, steady
from shapbook.execute.protocol import HOOKS, NOTE
from shapbook.figures.picture import as_output

NO_NEWS = re.compile(rf"{HOOKS}|^raise ")  # lines of a traceback that tell an author nothing


def serve(root: Path, folder: Path, scratch: Path, vouched_for: list[str], pipe: Any) -> None:
    """Start a kernel in ``folder``, say how to reach it, and answer until it is ended."""
    jobs.end_with_parent()
    os.chdir(folder)
    multiprocessing.set_start_method(None, force=True)  # the platform's own, as in Jupyter
    os.environ["IPYTHONDIR"] = str(scratch)  # no start-up files of the person who builds
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    native = NativeStreams()
    settings: dict[str, Any] = {
        "connection_file": str(scratch / "kernel.json"),
        "capture_fd_output": False,  # its thread may hand a cell's output to the next cell
        "log_level": "CRITICAL",
    }
    if sys.platform != "win32":
        settings |= {"transport": "ipc", "ip": str(scratch / "kernel")}
    config = {
        "IPKernelApp": settings,
        "HistoryManager": {"enabled": False},
        "InlineBackend": {"figure_formats": set()},
    }
    app = IPKernelApp.instance(config=Config(config))
    app.initialize([])
    _reset_libraries(app.shell)
    setattr(builtins, HOOKS, Hooks(app.kernel, native))
    sys.path[:0] = [str(folder), str(root)]
    jobs.take_over(root)
    inputs.TRANSPARENT.update(vouched_for)
    inputs.watch(root)
    pipe.send(app.get_connection_info())
    app.start()


def _reset_libraries(shell: Any) -> None:
    """Make libraries that were imported before the kernel behave as if imported inside it."""
    matplotlib.rcdefaults()  # a person's own style would look like drift
    if Path("matplotlibrc").is_file():
        matplotlib.rc_file("matplotlibrc")
    shell.enable_matplotlib("inline")
    plt.uninstall_repl_displayhook()  # it would draw each figure once more, for no screen
    pd.set_option("display.max_columns", 20)  # pandas took the build for a terminal
    sklearn.set_config(display="text")  # its diagram of a model holds scripts and timings
    warnings.filterwarnings("ignore", "IProgress not found")  # progress bars are off anyway


class NativeStreams:
    """Holds what compiled code and subprocesses print, until the cell ends."""

    def __init__(self) -> None:
        self._files = {name: tempfile.TemporaryFile(buffering=0) for name in ("stdout", "stderr")}  # noqa: SIM115
        for descriptor, file in enumerate(self._files.values(), start=1):
            os.dup2(file.fileno(), descriptor)

    def drain(self) -> None:
        """Pass it on to the kernel's own streams."""
        for name, file in self._files.items():
            file.seek(0)
            if text := file.read():
                file.seek(0)
                file.truncate()
                getattr(sys, name).write(text.decode(errors="replace"))


class Hooks:
    """What the build adds to a kernel. The client calls its public methods as code."""

    def __init__(self, kernel: Any, native: NativeStreams) -> None:
        self._kernel, self._shell, self._native = kernel, kernel.shell, native
        self._claims = claims.RecordClaims()
        self._shell.ast_transformers += [steady.SteadyFormats(), self._claims]
        self._shell.events.register("post_run_cell", self._after_cell)
        formatter = self._shell.display_formatter
        formatter.mimebundle_formatter.for_type(Figure, as_output)
        self._show_result = self._shell.display_trap.hook
        self._shell.display_trap.hook = self._show_unless_artist
        setattr(builtins, steady.NAME, steady.steady_format)
        setattr(builtins, claims.NAME, lambda line: self._note(claim=line))

    def evaluate(self, kind: str, code: str) -> None:
        """Note an expression's value: text for a sentence, and otherwise plain data."""
        if kind == "coding":
            return self._note(value=Exercise.read(code).key())
        tree = steady.SteadyFormats().visit(ast.parse(code, mode="eval"))
        value = eval(compile(tree, "<expression>", "eval"), self._shell.user_ns)
        if kind != "eval":
            self._note(value=json.loads(json.dumps(value, default=_plain, allow_nan=False)))
        elif isinstance(value, float | np.floating):
            raise TypeError(f'say how to print this number, as in f"{{{code}:.2f}}"')
        else:
            self._note(value=str(value))

    def expect_error(self, expected: bool) -> None:
        """Let asserts raise, in a cell that is there to show an error."""
        self._claims.active = not expected

    def finish(self) -> None:
        """Note what the page read."""
        self._note(value=inputs.report())

    def _note(self, **content: Any) -> None:
        self._kernel.send_response(self._kernel.iopub_socket, NOTE, content)

    def _show_unless_artist(self, result: Any = None) -> None:
        """Keep ``[<Line2D at 0x...>]`` from above a plot whose last line has no semicolon."""
        first = result[0] if isinstance(result, list | tuple) and result else result
        if isinstance(result, Figure) or not isinstance(first, Artist):
            self._show_result(result)

    def _after_cell(self, result: Any) -> None:
        self._native.drain()
        error = result and (result.error_before_exec or result.error_in_exec)
        if error is None:
            return
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if self._shell.compile.format_code_name(f.filename) and f.line]
        headline = "".join(traceback.format_exception_only(error)).strip()
        lines = [f"at: {frame.line}" for frame in own if not NO_NEWS.search(str(frame.line))]
        here = [frame.lineno for frame in own if frame.filename == own[0].filename]
        line = here[-1] if own else getattr(error, "lineno", None)
        self._note(error="\n".join([f"raised {headline}", *lines]), line=line or 1)


def _plain(value: Any) -> Any:
    if isinstance(value, Fraction):
        return float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a number, text, list or dict")
