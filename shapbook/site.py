"""Build the website, and manage what is in ``_build``."""

import gc
import shutil
import sys
from pathlib import Path

from shapbook import toc
from shapbook.problems import BookError
from shapbook.runs import cores, start_workers


def site_folder(root: Path) -> Path:
    """Return where the whole book's site is written."""
    return root / "_build" / "html"


def prepare() -> None:
    """Do what makes a build quick. It has to come before Sphinx is imported."""
    gc.set_threshold(1_000_000)  # a build makes millions of objects and keeps nearly all of them
    start_workers()  # their imports overlap with Sphinx's
    # JupyterLab installs this optional part of jsonschema. It takes a second to import, and checks
    # a format that no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def build(root: Path, *, accept: bool = False, only: str | None = None) -> int:
    """Execute, check and write the book, or one page of it. Return the exit status."""
    toc.read_toc(root)
    if not (root / "_config.yml").is_file():
        raise BookError(f"{root} has no _config.yml. Run this in a book's folder, or name one.")
    site, page = site_folder(root), ""
    if only:
        files = [
            path for end in ("md", "ipynb") for path in sorted((root / "book").rglob(f"*.{end}"))
        ]
        [page] = toc.resolve([only], [toc.page_name(f.relative_to(root).as_posix()) for f in files])
        site = root / "_build" / "only" / Path(page).name / "html"

    prepare()
    from jupyter_book.sphinx import build_sphinx

    settings = {"latex_individualpages": False, "shapbook_accept": accept, "shapbook_only": page}
    status = build_sphinx(
        root,
        site,
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides=settings,
        quiet=True,
        jobs=cores(),
    )
    gc.freeze()  # spares Python a last collection at exit
    if status == 0:
        print(f"The site is in {site / 'index.html'}")
    return int(status != 0)


def collect_notebooks(root: Path) -> None:
    """Gather the site's notebooks in one folder, with the data files that they may read."""
    folder = root / "_build" / "notebooks"
    shutil.rmtree(folder, ignore_errors=True)
    for notebook in site_folder(root).rglob("*.ipynb"):
        edition = folder / ("solutions" if notebook.stem.endswith("-solutions") else "student")
        if not edition.exists():
            edition.mkdir(parents=True)
            if (root / "book" / "data").is_dir():
                shutil.copytree(root / "book" / "data", edition / "data")
        shutil.copy(notebook, edition)
    print(f"The notebooks are in {folder}")


def clean(root: Path) -> None:
    """Delete the site and the kept results."""
    toc.read_toc(root)  # refuse to delete from a folder that is not a book
    shutil.rmtree(root / "_build", ignore_errors=True)
