"""Notice what a page reads while it runs, so that changing any of it runs the page again.

Python reports the files that it opens. Nothing reports what another program, the network or
compiled code supplies, so a page that uses one of those has unknown inputs, and is never reused.
"""

import os
import stat
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from shapbook.files import digest, fingerprint

UNKNOWN = "unknown"
READ: dict[str, str] = {}  # each input, such as "file book/a.csv", with its state when first used
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")
READS = {"open", "os.listdir", "os.scandir"}
OPAQUE = {
    "_posixsubprocess.fork_exec": "starts another program",
    "_winapi.CreateProcess": "starts another program",
    "os.exec": "starts another program",
    "os.fork": "starts another process",
    "os.forkpty": "starts another program",
    "os.posix_spawn": "starts another program",
    "os.spawn": "starts another program",
    "os.system": "starts another program",
    "subprocess.Popen": "starts another program",
    "socket.connect": "uses the network",
    "sqlite3.connect": "opens a database",
    "ctypes.dlsym": "calls a compiled library",
}
# Packages whose compiled code reads only what Python hands it, and the parts that do otherwise.
TRANSPARENT = {
    *("charset_normalizer", "contourpy", "fontTools", "kiwisolver", "llvmlite", "markupsafe"),
    *("matplotlib", "numba", "numpy", "pandas", "PIL", "psutil", "rpds", "scipy", "sklearn"),
    *("msgpack", "orjson", "statsmodels", "threadpoolctl", "tornado", "yaml", "zmq"),
    *("shap", "_kernel_lib"),  # the second is shap's too
}
# With these, the transparent packages look up their own libraries, and count the processors.
ASKS_SYSTEM = {"ctypes.dlsym", "subprocess.Popen", "_posixsubprocess.fork_exec"}
OPENS_FILES = ("_dbm", "_gdbm", "_tkinter", "scipy.io._fast_matrix_market")

_own_process_starting = False


def state(root: Path, item: str) -> str:
    """Describe an input as it is now. An unknown input never matches what was noted."""
    kind, _, name = item.partition(" ")
    if kind == "file":
        return fingerprint(root / name)
    if kind == "variable":
        return digest(os.environ.get(name))
    if kind == "size":
        try:
            found = os.stat(root / name)
        except (OSError, ValueError):
            return "absent"
        return "folder" if stat.S_ISDIR(found.st_mode) else str(found.st_size)
    return ""


def report() -> dict[str, str]:
    """Return all that this process has read."""
    for name, module in list(sys.modules.items()):
        spec = vars(module).get("__spec__") if hasattr(module, "__dict__") else None
        if str(getattr(spec, "origin", "")).endswith(tuple(EXTENSION_SUFFIXES)):
            name = spec.name  # type: ignore[union-attr]  # some go by a second, shorter name
            package = name.partition(".")[0]
            known = package in TRANSPARENT or package in sys.stdlib_module_names
            if not known or name.startswith(OPENS_FILES):
                READ.setdefault(UNKNOWN, f"imports {package}, whose compiled code may read files")
    return dict(READ)


@contextmanager
def starting_watched_processes() -> Iterator[None]:
    """Start processes that report their own inputs."""
    global _own_process_starting
    _own_process_starting = True
    try:
        yield
    finally:
        _own_process_starting = False


def watch(root: Path) -> None:
    """From now on, enter each input in ``READ`` as it is first used."""
    _keep_cffi_from_numba()
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    folders += [entry for entry in sys.path if "-packages" in entry]
    installed = tuple(os.path.join(folder, "") for folder in folders)

    def note(item: str) -> None:
        if item not in READ:
            READ[item] = ""  # describing it uses it too
            READ[item] = state(root, item)

    def note_path(kind: str, given: Any) -> None:
        if not isinstance(given, str | bytes | os.PathLike):
            return
        name = os.path.abspath(os.fsdecode(given))
        if os.path.join(name, "").startswith(installed):
            return
        if kind == "file" and name.endswith(".pyc"):
            # Python trusts bytecode whose source has the same size and the same second.
            raise OSError("the book's own modules are read from source")
        path = Path(name)
        if "__pycache__" in path.parts:
            return
        if path.is_relative_to(root):
            note(f"{kind} {path.relative_to(root).as_posix()}")
        elif not name.startswith(SYSTEM_FOLDERS):
            note(f"{kind} {name}")

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in READS:
            overwrites = event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
            importing = event == "os.listdir" and "importlib" in sys._getframe(1).f_code.co_filename
            if not (overwrites or importing):
                note_path("file", "." if arguments[0] is None else arguments[0])
        elif event in OPAQUE and not _own_process_starting:
            is_harmless = event in ASKS_SYSTEM and _caller() in TRANSPARENT
            if not is_harmless:
                READ.setdefault(UNKNOWN, OPAQUE[event])

    def note_if_own(note_it: Callable[..., None]) -> Callable[..., None]:
        """Libraries consult many variables and paths that have no bearing on a result."""

        def noting(*arguments: Any) -> None:
            if not _caller_file().startswith((*installed, "<frozen")):
                note_it(*arguments)

        return noting

    # Python reports none of these three by itself.
    _precede(os, "stat", note_if_own(lambda path=None, *_: note_path("size", path)))
    _precede(type(os.environ), "__getitem__", note_if_own(lambda _, key: note(f"variable {key}")))
    if posix := sys.modules.get("_posixsubprocess"):
        _precede(posix, "fork_exec", lambda *_: hook("_posixsubprocess.fork_exec", ()))
    tempfile.gettempdir()  # its first call probes the disk, which is not the page's doing
    sys.dont_write_bytecode = True
    sys.addaudithook(hook)


def _keep_cffi_from_numba() -> None:
    """Numba loads cffi if it can, and JupyterLab installs it. Every input would be unknown."""
    if "cffi" not in sys.modules:
        sys.modules["cffi"] = None  # type: ignore[assignment]
        import_module("numba.core.typing.cffi_utils")
        del sys.modules["cffi"]


def _precede(owner: Any, name: str, observer: Callable[..., None]) -> None:
    original = getattr(owner, name)

    @wraps(original)
    def observed(*arguments: Any, **options: Any) -> Any:
        observer(*arguments)
        return original(*arguments, **options)

    setattr(owner, name, observed)


def _calling_frame() -> Any:
    """Find the nearest code on the stack that is neither this module nor the standard library."""
    frame: Any = sys._getframe()
    while frame.f_back:
        module = frame.f_globals.get("__name__") or ""
        if module != __name__ and module.partition(".")[0] not in sys.stdlib_module_names:
            break
        frame = frame.f_back
    return frame


def _caller() -> str:
    return str(_calling_frame().f_globals.get("__name__")).partition(".")[0]


def _caller_file() -> str:
    return str(_calling_frame().f_code.co_filename)
