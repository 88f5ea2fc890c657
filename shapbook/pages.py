"""Read a page into the steps that the build executes, and put the results back into it."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from myst_nb.core.read import is_myst_markdown_notebook, read_myst_markdown_notebook
from myst_parser.config.main import MdParserConfig

from shapbook import markup, toc
from shapbook.files import digest, read_text
from shapbook.problems import BookError, Problem

SYNTAX = MdParserConfig(enable_extensions={"colon_fence"})
FRONT_MATTER = "---\nfile_format: mystnb\nkernelspec:\n  name: python3\n---"
Address = tuple[str, ...]  # the keys that lead from a cell to one of its texts
CAPTION: Address = ("metadata", "mystnb", "figure", "caption")
FIGURE_NAME: Address = ("metadata", "mystnb", "figure", "name")
ALT: Address = ("metadata", "mystnb", "image", "alt")
EXPLORER_DATA: Address = ("metadata", "explorer", "data")
SOURCE: Address = ("source",)


@dataclass(frozen=True)
class Step:
    """Code to run: a "cell", or an expression for an "eval", an "answer" or an "explorer"."""

    kind: str
    code: str
    line: int
    cell: int


@dataclass
class Page:
    """One file of the book."""

    name: str
    file: str
    text: str
    notebook: Any
    steps: list[Step] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    holes: dict[tuple[int, Address], list[markup.Hole]] = field(default_factory=dict)

    @property
    def program(self) -> str:
        """Fingerprint what runs. Rewording the prose does not change it."""
        return digest([(step.kind, step.code) for step in self.steps])

    def complain(self, line: int, message: str) -> None:
        """Record a fault."""
        self.problems.append(Problem(self.file, line, message))

    def filled(self, results: list[Any]) -> Any:
        """Return the notebook with outputs and values. What a failed run did not reach is "??"."""
        notebook = copy.deepcopy(self.notebook)
        remaining = iter(results)
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "code":
                outputs: list[Any] = next(remaining, {"outputs": []})["outputs"]
                cell.outputs = [nbformat.from_dict(output) for output in outputs]
                if lookup(cell, EXPLORER_DATA):
                    cell.metadata.explorer.data = next(remaining, None)
            for address, text in _texts(cell):
                holes = self.holes[index, address]
                values = [h.code if h.kind == "given" else next(remaining, "??") for h in holes]
                filled = markup.fill(text, holes, values, markdown=address != ALT)
                lookup(cell, address[:-1])[address[-1]] = filled
        return notebook


def lookup(cell: Any, address: Address) -> Any:
    """Follow keys into a cell, giving None where one is missing."""
    for key in address:
        cell = cell.get(key) if isinstance(cell, dict) else None
    return cell


def load_page(root: Path, name: str) -> Page:
    """Read ``name.md`` or ``name.ipynb``, and find its steps and its faults."""
    file = toc.require_file(root, name)
    text = read_text(root / file)
    if not text.strip():
        raise BookError(f"{file} is empty. Give it at least a title: # My chapter")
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
    starts = notebook.metadata.get("source_map") or [0] * len(notebook.cells)
    lines = text.split("\n")
    for index, (cell, start) in enumerate(zip(notebook.cells, starts, strict=True)):
        cell.id = f"cell-{index}"
        if cell.cell_type == "code":
            _read_cell(page, index, start)
        for address, content in _texts(cell):
            first = find_line(lines, content, start)
            found = markup.scan(content)
            page.holes[index, address] = found.holes
            for line, message in found.complaints:
                page.complain(first + line, message)
            computed = (hole for hole in found.holes if hole.kind != "given")
            page.steps += [Step(h.kind, h.code, first + h.line, index) for h in computed]

    if any(step.kind == "cell" for step in page.steps):
        if file.endswith(".md") and not is_myst_markdown_notebook(text):
            fault = "the page has cells, but is not marked to be executed"
            page.complain(1, f"{fault}. Start it with\n{FRONT_MATTER}")
        if lookup(notebook.metadata, ("mystnb", "execution_mode")):
            page.complain(1, "every page is executed and checked. Remove its execution_mode")
            del notebook.metadata.mystnb["execution_mode"]
    notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    return page


def summary(code: str) -> str:
    """Name a cell by its last statement, which edits elsewhere in the page do not move."""
    try:
        last = ast.get_source_segment(code, ast.parse(code).body[-1])
    except (SyntaxError, IndexError):
        last = None
    text = " ".join((last or code).split())
    return text if len(text) <= 100 else text[:97] + "..."


def _read_cell(page: Page, index: int, line: int) -> None:
    cell = page.notebook.cells[index]
    if "skip-execution" in cell.metadata.get("tags", []):
        page.complain(line, "a cell tagged skip-execution is not executed. Show it as ```python")
    page.steps.append(Step("cell", cell.source, line, index))
    if data := lookup(cell, EXPLORER_DATA):
        page.steps.append(Step("explorer", str(data), line, index))


def _texts(cell: Any) -> Iterator[tuple[Address, str]]:
    for address in [CAPTION, ALT] if cell.cell_type == "code" else [SOURCE]:
        if text := lookup(cell, address):
            yield address, str(text)


def find_line(lines: list[str], content: str, start: int) -> int:
    """Return the line, counted from 1, on which a cell's text begins."""
    opening = content.split("\n")[0]
    return next((k + 1 for k in range(start, len(lines)) if opening in lines[k]), start)
