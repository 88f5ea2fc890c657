"""Run one page's steps in this process, in IPython, and send back what each one shows."""

import ast
import builtins
import io
import json
import os
import signal
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from fractions import Fraction
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from traitlets.config import Config

from shapbook import claims, figures, inputs, jobs, steady


class Screen(io.TextIOBase):
    """What the running cell has shown so far, in order, as notebook outputs."""

    def __init__(self) -> None:
        self.outputs: list[dict[str, Any]] = []
        self.figures: list[dict[str, Any]] = []

    def write(self, text: str) -> int:
        """Take printed text."""
        if text and (not self.outputs or self.outputs[-1]["output_type"] != "stream"):
            self.outputs.append({"output_type": "stream", "name": "stdout", "text": ""})
        if text:
            self.outputs[-1]["text"] += text
        return len(text)

    def display(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        """Take a rich output."""
        if data:
            self.outputs.append({"output_type": "display_data", "data": data, "metadata": {}})

    def show(self, figure: Figure) -> None:
        """Take a figure."""
        self.display({"image/svg+xml": figures.as_svg(figure)})
        self.figures.append(figures.figure_data(figure))
        plt.close(figure)

    def show_open_figures(self, *_: Any, **__: Any) -> None:
        """Take every figure that pyplot holds."""
        for number in plt.get_fignums():
            self.show(plt.figure(number))


class Session:
    """An IPython shell whose output goes to a ``Screen``."""

    def __init__(self) -> None:
        self.screen = screen = Screen()

        class Publisher(DisplayPublisher):
            publish = staticmethod(screen.display)

        class LastValue(DisplayHook):
            def __call__(self, result: Any = None) -> None:
                first = result[0] if isinstance(result, list | tuple) and result else result
                if result is not None and not isinstance(first, Artist) and not self.quiet():
                    screen.display(self.compute_format_data(result)[0])

        class Shell(InteractiveShell):
            def showtraceback(self, *_: Any, **__: Any) -> None:
                """Errors are reported by ``run``."""

            showsyntaxerror = showtraceback

            def enable_gui(self, gui: Any = None) -> None:
                """There is no window, so ``%matplotlib inline`` has nothing to start."""

        config = Config({"HistoryManager": {"enabled": False}})
        self.shell: Any = Shell.instance(
            config=config, display_pub_class=Publisher, displayhook_class=LastValue
        )
        self.shell.ast_transformers += [steady.SteadyFormats(), claims.RecordClaims()]
        formatters: Any = self.shell.display_formatter
        formatters.ipython_display_formatter.for_type(Figure, screen.show)
        setattr(builtins, steady.NAME, steady.steady_format)
        plt.switch_backend("agg")
        plt.show = screen.show_open_figures

    def run(self, kind: str, code: str) -> tuple[Any, str | None]:
        """Return a step's result, or why it failed. A warning is a failure."""
        self.screen.outputs, self.screen.figures = [], []
        try:
            with redirect_stdout(self.screen), redirect_stderr(io.StringIO()) as warned:
                result = self._cell(code) if kind == "cell" else self._expression(kind, code)
        except BaseException as error:
            return None, _describe(error)
        if warned.getvalue().strip():
            return None, f"warned\n{warned.getvalue().strip()}"
        return result, None

    def _cell(self, code: str) -> dict[str, Any]:
        failed: list[int] = []
        setattr(builtins, claims.NAME, failed)
        self.shell.run_cell(code, store_history=True).raise_error()
        self.screen.show_open_figures()
        shown = {"outputs": self.screen.outputs, "figures": self.screen.figures}
        return shown | {"failed claims": sorted(set(failed))}

    def _expression(self, kind: str, code: str) -> Any:
        tree = steady.SteadyFormats().visit(ast.parse(code, mode="eval"))
        value = eval(compile(tree, "<expression>", "eval"), self.shell.user_ns)
        if kind != "eval":
            return json.loads(json.dumps(value, default=_plain, allow_nan=False))
        if isinstance(value, float | np.floating):
            raise TypeError(f'say how to print this number, as in f"{{{code}:.2f}}"')
        return str(value)


def execute(root: Path, folder: Path, steps: list[tuple[str, str]], pipe: Any) -> None:
    """Send one (result, failure) for each step until one fails, and then the files read."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    jobs.end_with_parent()
    jobs.use_forks()
    os.chdir(folder)
    sys.path[:0] = [str(folder), str(root)]
    session = Session()
    inputs.watch(root, [code for _, code in steps])
    pipe.send(None)
    for kind, code in steps:
        result, failure = session.run(kind, code)
        pipe.send((result, failure))
        if failure:
            break
    else:
        pipe.send(dict(inputs.READ))
    jobs.end_workers()


def _plain(value: Any) -> Any:
    if isinstance(value, Fraction):
        return float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a number, text, list or dict")


def _describe(error: BaseException) -> str:
    """Show the error, after the lines of the page that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame.line for frame in frames if "ipython-input" in frame.filename and frame.line]
    headline = "".join(traceback.format_exception_only(error)).strip()
    return "\n".join([f"raised {headline}", *(f"at: {line}" for line in own)])
