"""Finish each page's document tree: figures, explorers, tables, proofs and solutions."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx_exercise.nodes import is_exercise_node, solution_node

from shapbook.sphinx.reporting import warn

LOGGER = logging.getLogger(__name__)
EXPLORERS = "book/_static/explorers"


class KeepVerbatim(SphinxTransform):
    """Keep the dashes and dots of computed text from being turned into other characters."""

    default_priority = 700  # before smart quotes

    def apply(self, **kwargs: Any) -> None:
        """Exempt each such piece of text."""
        for span in self.document.findall(nodes.inline):
            if "verbatim" in span["classes"]:
                span["support_smartquotes"] = False


def raw_html(text: str) -> nodes.raw:
    """Wrap markup that goes into the page as it is."""
    return nodes.raw("", text, format="html")


def settle_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """Take the solutions out, or else move each one's questions up into its exercise."""
    exercises: dict[str, Any] = {node["label"]: node for node in doctree.findall(is_exercise_node)}
    for solution in list(doctree.findall(solution_node)):
        boxes = [box for box in solution.findall(nodes.container) if "question" in box["classes"]]
        if not app.config.shapbook_solutions:
            solution.parent.remove(solution)
        elif boxes and solution["target_label"] in exercises:
            for box in boxes:
                box.parent.remove(box)
            fold = raw_html("<details><summary>Check your answer</summary>"), raw_html("</details>")
            check = nodes.container("", fold[0], *boxes, fold[1], classes=["exercise-check"])
            exercises[solution["target_label"]] += check


def dress(app: Sphinx, doctree: nodes.document) -> None:
    """Rewrite one page as it is read, before Sphinx collects its images and its words."""
    scripts = app.env.metadata[app.env.docname].setdefault("explorers", [])
    for cell in doctree.findall(nodes.container):
        if cell.get("nb_element") != "cell_code":
            continue
        cell["classes"].append(f"cell-{cell['cell_index']}")
        for image in cell.findall(nodes.image):
            image.setdefault("alt", "")  # the report already says so if it is missing
        if explorer := cell["cell_metadata"].pop("explorer", None):
            scripts.append(_add_explorer(app, cell, explorer))
    for output in doctree.findall(nodes.container):  # in a cell, or wherever it was glued
        if output.get("nb_element") == "mime_bundle":
            for image in output.findall(nodes.image):
                image["classes"].append("plot")
            for raw in output.findall(nodes.raw):
                raw[:] = [nodes.Text(_tidy_table(raw.astext()))]
                raw["classes"] = ["output", "text_html"]
    for box in doctree.findall(nodes.admonition):
        if {"proof", "dropdown"} <= set(box["classes"]):
            _title_proof(box)
    for paragraph in doctree.findall(nodes.paragraph):
        prose = "".join(part for part in paragraph.children if isinstance(part, nodes.Text))
        if note := re.search(r"\[\^[\w-]+\]", prose):  # MyST leaves it as plain text
            warn(
                app, paragraph, f"the footnote is not defined. Add a line: {note[0]}: ...", note[0]
            )


def _title_proof(proof: nodes.Element) -> None:
    """A box folds by its title, but sphinx-proof writes "Proof." into the first sentence."""
    opening = next(proof.findall(nodes.Text))
    opening.parent.replace(opening, nodes.Text(opening.astext().removeprefix("Proof.").lstrip()))
    proof.insert(0, nodes.title(text="Proof"))
    proof["ids"] = []  # it gives every proof the same one


def _tidy_table(markup: str) -> str:
    if 'class="dataframe"' not in markup:
        return markup
    markup = re.sub(
        r'<style scoped>.*?</style>| border="1"| style="text-align: right;"',
        "",
        markup,
        flags=re.DOTALL,
    )
    # Words in a table are data, so a dollar or a backslash in them must not start a formula.
    return markup.replace("<th></th>", "<td></td>").replace(
        '"dataframe"', '"dataframe mathjax_ignore"'
    )


def _add_explorer(app: Sphinx, cell: nodes.Element, explorer: dict[str, Any]) -> str:
    name = str(explorer.get("name"))
    figure = next(cell.findall(nodes.figure), None)
    if not (Path(app.srcdir) / EXPLORERS / f"{name}.js").is_file():
        LOGGER.warning("there is no explorer %s/%s.js", EXPLORERS, name, location=cell)
    elif explorer.get("data") is not None:  # None if the page failed to run
        if figure is None:
            LOGGER.warning(
                "an explorer needs a figure with a caption to stand in for it", location=cell
            )
            return name
        data = escape(json.dumps(explorer["data"], separators=(",", ":")))
        attributes = f'data-explorer="{escape(name)}" data-values="{data}"'
        tag = f'<div class="explorer mathjax_ignore" {attributes}></div>'
        figure.insert(1, raw_html(tag))
    return name


def number_figures_by_page(app: Sphinx, builder: Any) -> None:
    """Start at 1 on a page with no chapter number. Sphinx counts on through all such pages."""
    for kinds in app.env.toc_fignumbers.values():
        for numbers in kinds.values():
            if all(len(number) == 1 for number in numbers.values()):
                numbers.update({name: (k,) for k, name in enumerate(numbers, start=1)})


def add_page_parts(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Load only the scripts that the page uses, and offer each figure for download."""
    unused = ("thebe", "design-tabs")
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if not any(word in f"{asset.filename}{asset.attributes}".lower() for word in unused)
        ]
    if explorers := app.env.metadata.get(pagename, {}).get("explorers"):
        for name in ["toolkit", *sorted(set(explorers))]:
            app.add_js_file(f"explorers/{name}.js", loading_method="defer")

    def with_download(match: re.Match[str]) -> str:
        image = re.search(r'<img [^>]*class="plot"[^>]*src="([^"]+)"', match[0])
        if image is None:
            return match[0]
        link = f'<a href="{image[1]}" download="{match[1]}.svg">SVG</a>'
        what = " the original figure" if 'class="explorer' in match[0] else ""
        offer = f'<p class="figure-download">Download{what}: {link}</p>'
        return match[0].replace("</figure>", f"{offer}</figure>")

    if "body" in context:
        code = f'<a href="{context["pathto"]("code")}">Get the code</a>.'
        context["theme_extra_footer"] = f"{context.get('theme_extra_footer', '')} {code}"
        figures = r'<figure [^>]*id="([^"]+)".*?</figure>'
        context["body"] = re.sub(figures, with_download, context["body"], flags=re.DOTALL)
