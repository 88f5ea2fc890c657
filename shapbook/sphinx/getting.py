"""The page that says where the code is, and the files that it and each download link offer."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx

from shapbook.check import pins
from shapbook.files import digest, fingerprint, read_text
from shapbook.problems import BookError
from shapbook.source import toc

PAGE = "code"
NOTEBOOK_BRANCH = "built-notebooks"
NO_HOMEWORK = (
    '"""The homework has solutions, so it is not published. docs/homework.md shows how."""\n'
)
PUBLIC_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^/@]+@)?(github\.com|gitlab\.com|codeberg\.org)[:/]([\w./-]+?)(?:\.git)?/?"
)
# With the listed pages and their pins, these build the book. An instructor's data stays private.
PUBLISHED = [
    *("lib/**/*.py", "lib/pyproject.toml", "lib/course/data/*", "shapbook/**/*.*"),
    *("book/_static/**/*.*", "book/*.bib", "book/left_out.json", "docs/*.*"),
    *("book/template.md", "book/study.md"),
    *("_config.yml", "_toc.yml", "Makefile", "pyproject.toml", "README.md", "LICENSE*"),
    *("requirements.txt", "requirements/*", ".gitignore", ".gitattributes"),
    ".github/workflows/pages.yml",
]


@cache
def repository(root: Path, setting: str) -> str:
    """Return the book's address, from the setting, the publishing workflow or the git remote."""
    if setting:
        return setting.rstrip("/").removesuffix(".git")
    if published_from := _workflow_repository(root):
        return f"{os.environ['GITHUB_SERVER_URL']}/{published_from}"
    if not (root / ".git").exists() or not shutil.which("git"):
        return ""
    command = ["git", "-C", str(root), "remote", "get-url", "origin"]
    remote = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    # Only the host and the path are kept: a remote can hold a password, or name a private machine.
    return f"https://{found[1]}/{found[2]}" if (found := PUBLIC_REMOTE.fullmatch(remote)) else ""


def site_address(app: Sphinx) -> str:
    """Return where the site will be published, ending in a slash, if that is known."""
    if app.config.html_baseurl:
        return f"{app.config.html_baseurl.rstrip('/')}/"
    owner, _, name = _workflow_repository(Path(app.srcdir)).partition("/")
    host = f"{owner.lower()}.github.io"
    return owner and f"https://{host}/" + f"{name}/" * (name.lower() != host)


def page_links(
    app: Sphinx, name: str, notebooks: dict[str, str], slides: str | None, how_to_run: str
) -> str:
    """Return the line under a page's title. Colab reads the branch that the workflow fills."""
    links = [f'<a href="{quote(slides)}">Slides</a>'] if slides else []
    if notebooks:
        files = [
            f'<a href="{quote(file)}" download>{words}</a>' for words, file in notebooks.items()
        ]
        links += [
            f"Download: {' · '.join(files)}",
            f'<a href="{escape(how_to_run)}">how to run it</a>',
        ]
        if published_from := _workflow_repository(Path(app.srcdir)):
            address = quote(f"github/{published_from}/blob/{NOTEBOOK_BRANCH}/{name}.ipynb")
            links.append(f'<a href="https://colab.research.google.com/{address}">Open in Colab</a>')
    return f'<p class="page-downloads">{" · ".join(links)}</p>' if links else ""


def _workflow_repository(root: Path) -> str:
    return (
        os.environ["GITHUB_REPOSITORY"] if os.environ.get("GITHUB_WORKSPACE") == str(root) else ""
    )


def add_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Write the files, and yield the page."""
    root, site = Path(app.srcdir), Path(app.outdir)
    address = repository(root, app.config.shapbook_repository)
    parts = ["<h1>Getting the code</h1>"]
    for wheel in (path.name for path in site.glob("*.whl")):
        parts += [
            "<h2>To run a notebook or a snippet</h2>",
            f"<p>They import the package <code>lib</code>. A notebook's first cell installs it. "
            f'Otherwise, <a href="{wheel}">download it</a>, '
            "and install it with Python 3.11 or newer:</p>",
            _commands(f"pip install {wheel} jupyterlab", "jupyter lab"),
            "<p>In Colab, upload the file, and run this in a cell:</p>",
            _commands(f"%pip install {wheel}"),
        ]
    if address:
        parts += ["<h2>To build the book, or teach from it</h2>"]
        parts += [f'<p>The sources are at <a href="{escape(address)}">{escape(address)}</a>.</p>']
        parts += [_commands(f"git clone {address} course", "cd course", "make")]
    elif _offers_sources(app):
        parts += ["<h2>To build the book, or teach from it</h2>"]
        parts += ['<p><a href="sources.zip">Download the sources</a>, and then:</p>']
        parts += [_commands("unzip sources.zip", "cd course", "make")]
    yield PAGE, {"title": "Getting the code", "body": "\n".join(parts)}, "page.html"


def write_downloads(app: Sphinx, exception: Exception | None) -> None:
    """Write what must wait for the figures and the pins."""
    archive = Path(app.outdir) / "sources.zip"
    archive.unlink(missing_ok=True)
    if exception is None:
        _write_scripts(app)
        if _offers_sources(app):
            _zip_sources(Path(app.srcdir), archive)


def _offers_sources(app: Sphinx) -> bool:
    """The sources hold the solutions."""
    elsewhere = repository(Path(app.srcdir), app.config.shapbook_repository)
    return bool(app.config.shapbook_solutions and not elsewhere)


def _write_scripts(app: Sphinx) -> None:
    """Put each figure's and notebook's text in a script, which a page on disk may load."""
    site = Path(app.outdir)
    for file in [*site.glob("_images/*.svg"), *site.rglob("*.ipynb")]:
        script = file.with_name(f"{file.name}.js")
        if not script.exists() or script.stat().st_mtime_ns <= file.stat().st_mtime_ns:
            detail = json.dumps({"detail": file.read_text(encoding="utf-8", errors="replace")})
            event = f'document.currentScript.dispatchEvent(new CustomEvent("text", {detail}));\n'
            script.write_text(event, encoding="utf-8")


def _commands(*lines: str) -> str:
    text = escape("\n".join(lines))
    return f'<div class="highlight-sh"><div class="highlight"><pre>{text}</pre></div></div>'


def _files(folder: Path, pattern: str) -> list[Path]:
    found = sorted(folder.glob(pattern))
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]


def build_wheel(app: Sphinx) -> str | None:
    """Put a wheel of ``lib`` in the site, if it has a pyproject.toml, and return its name."""
    package, site, note = Path(app.srcdir, "lib"), Path(app.outdir), Path(app.doctreedir, "wheel")
    if not (package / "pyproject.toml").is_file():
        return None
    state = digest([(path.name, fingerprint(path)) for path in _files(package, "**/*")])
    if not (note.is_file() and note.read_text() == state and any(site.glob("*.whl"))):
        from hatchling.builders.wheel import WheelBuilder

        for old in site.glob("*.whl"):
            old.unlink()
        list(WheelBuilder(str(package)).build(directory=str(site), versions=["standard"]))
        note.write_text(state)
    return next(site.glob("*.whl")).name


def _zip_sources(root: Path, target: Path) -> None:
    names = toc.page_names(toc.read_toc(root))
    files = {root / toc.require_file(root, name) for name in names}
    files |= {path for pattern in PUBLISHED for path in _files(root, pattern)}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(files):
            packing = zipfile.ZIP_STORED if path.suffix == ".gz" else None
            archive.write(path, f"course/{path.relative_to(root).as_posix()}", packing)
        archive.writestr("course/homework.py", NO_HOMEWORK)  # the package's list of files names it
        with suppress(BookError):  # the verdict says what is wrong with the pins
            pinned = pins.read_pins(root, names)
            listed = {name: page for name, page in pinned.items() if name in names}
            text = read_text(root / pins.FILE) if listed == pinned else pins.as_text(listed)
            archive.writestr(f"course/{pins.FILE}", text)
