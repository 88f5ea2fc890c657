"""Say that a chapter which a course leaves out is in the original book. Mistyped links fail."""

import json
import posixpath
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform

from shapbook.files import read_text
from shapbook.source import toc

ORIGINAL = "the original book"
RECORD = "book/left_out.json"  # written by a fork, which has no copy of those chapters
LABEL = re.compile(r"^\((\S+)\)=|^\s*:?(?:label|name): *([\w:-]+)$|\$\$ *\((\S+)\)", re.MULTILINE)
GLOSSARY = re.compile(r"^([`:]{3,})\{glossary\}.*?^\1", re.MULTILINE | re.DOTALL)


def targets_left_out(root: Path, included: list[str]) -> dict[str, str]:
    """Map each page, label and term that is not in the course to the title of its page."""
    targets = json.loads(read_text(root / RECORD)) if (root / RECORD).is_file() else {}
    for name, path in toc.all_pages(root).items():
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if path.suffix == ".ipynb":
            text = _prose_of_notebook(text)
        heading = re.search(r"^# (.+)", text, re.MULTILINE)
        names = [name, *("".join(groups) for groups in LABEL.findall(text))]
        for glossary in GLOSSARY.finditer(text):
            names += re.findall(r"^\w.*", glossary[0], re.MULTILINE)
        for target in names:
            if name in included:
                targets.pop(target.lower(), None)
            else:
                targets[target.lower()] = heading[1] if heading else path.stem
    return dict(targets)


def _prose_of_notebook(text: str) -> str:
    try:
        cells = json.loads(text)["cells"]
        return "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    except (ValueError, KeyError, TypeError):
        return ""  # if it is ever listed in the contents, the build says what is wrong with it


class PointToOriginal(SphinxPostTransform):
    """Rewrite those links, before anything tries to resolve them."""

    default_priority = 3

    def run(self, **kwargs: Any) -> None:
        """Rewrite one page."""
        left_out, folder = self.config.shapbook_left_out, posixpath.dirname(self.env.docname)
        for link in list(self.document.findall(addnodes.pending_xref)):
            target = link["reftarget"]
            page = posixpath.join(folder, toc.page_name(target.partition("#")[0]))
            names = (target.lstrip("#"), posixpath.normpath(page).lstrip("/"))
            title = next((left_out[n.lower()] for n in names if n.lower() in left_out), None)
            if title is not None:
                link.parent.replace(link, self._in_place_of(link, title))

    def _in_place_of(self, link: Any, title: str) -> list[nodes.Node]:
        kind, own_words = link["reftype"], link[0].children
        if kind == "term":  # a term reads well without its definition
            return [nodes.inline("", "", *own_words)]
        if link.get("refexplicit") and kind != "numref":
            return [self._linked(own_words, title), nodes.Text(f" (in {ORIGINAL})")]
        named = self._linked([nodes.Text(f"“{title}”")], title)
        if kind in ("doc", "myst"):
            return [named, nodes.Text(f" (in {ORIGINAL})")]
        return [nodes.Text("(see "), named, nodes.Text(f", in {ORIGINAL})")]

    def _linked(self, words: list[nodes.Node], title: str) -> nodes.Node:
        titles, site = self.config.shapbook_left_out, self.config.shapbook_original
        page = next((name for name in titles if titles[name] == title and "/" in name), None)
        if not (site and page):
            return nodes.inline("", "", *words)
        return nodes.reference("", "", *words, refuri=f"{site.rstrip('/')}/{quote(page)}.html")
