"""Notice which files a page reads while it runs, so that editing one runs the page again."""

import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from shapbook.files import fingerprint

SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")
READS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
READ: dict[str, str] = {}  # each file that this process has read, with its fingerprint then


def watch(root: Path, code: list[str]) -> None:
    """From now on, enter each file in ``READ`` as it is first opened."""
    installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    installed += [entry for entry in sys.path if "-packages" in entry]

    def is_input(path: Path) -> bool:
        if any(path.is_relative_to(folder) for folder in installed):
            return False
        return path.is_relative_to(root) or not str(path).startswith(SYSTEM_FOLDERS)

    def note(path: Path) -> None:
        key = path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
        if key not in READ:
            READ[key] = ""  # fingerprinting opens the file too
            READ[key] = fingerprint(path)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in READS or not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        path = Path(os.path.abspath(os.fsdecode(arguments[0])))
        if not is_input(path):
            return
        if path.suffix == ".pyc":
            # Python trusts bytecode whose source has the same size and the same second.
            raise OSError("the book's own modules are read from source")
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
        importing = event == "os.listdir" and "importlib" in sys._getframe(1).f_code.co_filename
        if not (writes or importing or "__pycache__" in path.parts):
            note(path)

    # Compiled readers open files unseen, so a file that the code names counts as read.
    for name in re.findall(r"""["']([^"'\n]{1,200}\.\w+)["']""", "\n".join(code)):
        if os.path.isfile(name):
            note(Path(os.path.abspath(name)))
    tempfile.gettempdir()  # its first call probes the disk, which is not the page's doing
    sys.dont_write_bytecode = True
    sys.addaudithook(hook)
