"""Gather the site's notebooks or slides into folders for a class, laid out as ``book`` is."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

from shapbook.files import read_text, site_folder
from shapbook.slides.deck import ENDING
from shapbook.source import toc

NOT_FOR_STUDENTS = shutil.ignore_patterns(".*", "_static", "__pycache__", "*.bib", "left_out.json")


def collect_notebooks(root: Path) -> None:
    """Write a student and a solution edition, each with the data files that notebooks may read."""
    folder = root / "_build" / "notebooks"
    shutil.rmtree(folder, ignore_errors=True)
    for name in toc.page_names(toc.read_toc(root)):
        for edition, ending in [("student", ".ipynb"), ("solutions", "-solutions.ipynb")]:
            if (notebook := site_folder(root) / f"{name}{ending}").is_file():
                if not (folder / edition).exists() and (root / "book").is_dir():
                    shutil.copytree(root / "book", folder / edition, ignore=_sources)
                target = folder / edition / f"{name.removeprefix('book/')}{ending}"
                target.parent.mkdir(parents=True, exist_ok=True)
                # The wheel moves from the top of the site to the top of the edition.
                text = re.sub(r'(?<=--quiet \\")\.\./', "", read_text(notebook))
                target.write_text(text, encoding="utf-8")
                for wheel in site_folder(root).glob("*.whl"):
                    shutil.copy(wheel, folder / edition)
    print(f"The notebooks are in {folder}")


def collect_slides(root: Path) -> None:
    """Write the decks, with all that they load, into a folder that can be carried to class."""
    site, folder = site_folder(root), root / "_build" / "slides"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(site / "_static", folder / "_static")
    for name in toc.page_names(toc.read_toc(root)):
        if (deck := site / f"{name}{ENDING}").is_file():
            target, text = folder / f"{name.removeprefix('book/')}.html", read_text(deck)
            for picture in re.findall(r'src="(?:\.\./)*(_images/[^"]+)', text):
                (folder / "_images").mkdir(exist_ok=True)
                shutil.copy(site / unquote(picture), folder / "_images")
            if name.startswith("book/"):  # the deck moves up a folder
                text = re.sub(r'(?<==")\.\./(?=(\.\./)*(_static/|_images/|"))', "./", text)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8")
    print(f"The slides are in {folder}")


def _sources(folder: str, names: list[str]) -> set[str]:
    """Name what stays behind. A page's source holds its solutions."""
    pages = [] if Path(folder).name == "data" else [n for n in names if toc.page_name(n) != n]
    return NOT_FOR_STUDENTS(folder, names) | set(pages)
