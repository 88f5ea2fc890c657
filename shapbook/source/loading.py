"""Read a page into its steps, and note its faults."""

from itertools import chain
from pathlib import Path

import nbformat
from myst_nb.core.read import is_myst_markdown_notebook, read_myst_markdown_notebook
from myst_parser.config.main import MdParserConfig

from shapbook.files import read_text
from shapbook.problems import LINES_PER_CELL, BookError, Problem
from shapbook.source import markup, structure, toc
from shapbook.source.pages import (
    EXPLORER_DATA,
    FIGURE_NAME,
    SOURCE,
    WRITTEN,
    Page,
    Step,
    find_line,
    lookup,
    tags,
    texts,
)
from shapbook.source.typed import typed_numbers

SYNTAX = MdParserConfig(enable_extensions={"colon_fence"})
FRONT_MATTER = "---\nfile_format: mystnb\nkernelspec:\n  name: python3\n---"


def load_page(root: Path, name: str) -> Page:
    """Read ``name.md`` or ``name.ipynb``, and find its steps and its faults."""
    file = toc.require_file(root, name)
    text = read_text(root / file)
    if not text.strip():
        raise BookError(f"{file} is empty. Give it at least a title: # My chapter")
    if file.endswith(".md"):
        for line, fault in chain(structure.unclosed(text), structure.unreadable_settings(text)):
            faults = [Problem(file, line + 1, fault)]  # any later ones may follow from this
            return Page(name, file, text, nbformat.v4.new_notebook(), faults=faults)
    try:
        if file.endswith(".md"):
            notebook = read_myst_markdown_notebook(
                text, SYNTAX, add_source_map=True, path=root / file
            )
        else:
            notebook = nbformat.reads(text, as_version=4)
    except Exception as error:  # the readers raise YAML's, JSON's and their own errors
        raise BookError(f"{file} cannot be read: {error}") from None

    page = Page(name, file, text, notebook)
    for stale in ["widgets"] + ["source_map"] * page.is_notebook:
        notebook.metadata.pop(stale, None)
    starts = notebook.metadata.get("source_map") or [
        LINES_PER_CELL * (index + 1) for index in range(len(notebook.cells))
    ]
    lines, stretches = text.split("\n"), []
    for index, (cell, start) in enumerate(zip(notebook.cells, starts, strict=True)):
        cell.id = f"cell-{index}"
        if cell.cell_type == "code":
            _read_cell(page, index, start)
        for address, content in texts(cell):
            first = start + 1 if page.is_notebook else find_line(lines, content, start)
            stretches += [(first, content)] * (address == SOURCE)
            found = markup.scan(content)
            page.names_used |= found.names
            page.holes[index, address] = found.holes
            for line, message in found.complaints:
                page.complain(first + line, message)
            computed = (hole for hole in found.holes if hole.kind not in WRITTEN)
            page.steps += [Step(h.kind, h.code, first + h.line, index) for h in computed]

    _check_structure(page, stretches)
    for _, number in typed_numbers(page.summary):
        page.complain(find_line(lines, "summary", 0), f"the number {number} is typed. Leave it out")
    exercises = [step for step in page.steps if step.kind == "coding"]
    for k, step in enumerate(exercises):
        if step.name in [earlier.name for earlier in exercises[:k]]:
            page.complain(step.line, f"another exercise is labelled {step.name}. Rename one")
    if any(step.kind == "cell" for step in page.steps):
        if file.endswith(".md") and not is_myst_markdown_notebook(text):
            fault = "the page has cells, but is not marked to be executed"
            page.complain(1, f"{fault}. Start it with\n{FRONT_MATTER}")
        language = lookup(notebook.metadata, ("kernelspec", "language")) or "python"
        if not str(language).lower().startswith("python"):
            raise BookError(f"{file} is a notebook in {language}. Only Python is executed.")
        if lookup(notebook.metadata, ("mystnb", "execution_mode")):
            page.complain(1, "every page is executed and checked. Remove its execution_mode")
            del notebook.metadata.mystnb["execution_mode"]
    notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    return page


def _check_structure(page: Page, stretches: list[tuple[int, str]]) -> None:
    faults = list(structure.unpaired(stretches))
    for first, content in stretches:
        faults += structure.unclosed(content, first) if page.is_notebook else []
        page.labels += structure.labels_in(content, page.file, first)
    page.faults += [Problem(page.file, *fault) for fault in sorted(faults)[:1]]


def _read_cell(page: Page, index: int, line: int) -> None:
    cell = page.notebook.cells[index]
    if "skip-execution" in tags(cell):
        page.complain(line, "a cell tagged skip-execution is not executed. Show it as ```python")
    page.steps.append(Step("cell", cell.source, line, index, "raises-exception" in tags(cell)))
    if name := lookup(cell, FIGURE_NAME):
        at = line if page.is_notebook else find_line(page.text.split("\n"), str(name), line)
        page.labels.append(structure.Label("figure", str(name), page.file, at))
    if data := lookup(cell, EXPLORER_DATA):
        page.steps.append(Step("explorer", str(data), line, index))
