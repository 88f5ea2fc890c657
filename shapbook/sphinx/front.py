"""What a front page says of its course: the ``route`` directive and the ``course`` role."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.util.docutils import SphinxDirective, SphinxRole

from shapbook.source import toc
from shapbook.source.pages import Page

Parts = list[tuple[str, list[tuple[str, str]]]]  # each part's caption, and its pages' summaries


def route(contents: dict[str, Any], pages: dict[str, Page]) -> Parts:
    """Describe the table of contents."""
    return [
        (caption, [(name, pages[name].summary) for name in names])
        for caption, names in toc.parts(contents)
    ]


class Route(SphinxDirective):
    """A link to each page of the contents, with the summary from its front matter."""

    def run(self) -> list[nodes.Node]:
        """Build a list for each part."""
        box = nodes.container(classes=["route"])
        for caption, pages in self.env.shapbook_facts["route"]:  # type: ignore[attr-defined]
            box += [nodes.rubric(text=caption)] * bool(caption)
            box += (listing := nodes.bullet_list())
            for name, summary in pages:
                link = addnodes.pending_xref(
                    "", nodes.inline(), refdomain="std", reftype="doc", reftarget=f"/{name}"
                )
                link.attributes |= {"refexplicit": False, "refdoc": self.env.docname}
                words = [nodes.Text(" "), nodes.inline(text=summary)] * bool(summary)
                listing += nodes.list_item("", nodes.paragraph("", "", link, *words))
        return [box]


class Course(SphinxRole):
    """The course's title or author, as ``_config.yml`` gives it."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """Insert it as text."""
        facts = {"title": self.config.html_title, "author": self.config.author}
        if self.text not in facts:
            fault = f"{{course}} gives the title or the author, not {self.text}"
            return [], [self.inliner.reporter.error(fault, line=self.lineno)]
        return [nodes.Text(facts[self.text])], []
