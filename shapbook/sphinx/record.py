"""The ``build-record`` directive: what this build checked, and with which versions.

These facts describe the build and not the subject, so they are the one thing left unpinned.
"""

import platform
from collections import Counter
from importlib.metadata import version

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.util.docutils import SphinxDirective

from shapbook.check.verdict import Book

KINDS = {
    "eval": "Values in sentences and formulas",
    "cell": "Printed outputs and tables",
    "figure": "Parts of figures (labels, ticks, data, colours)",
    "answer": "Right and wrong answers to questions",
    "coding": "Results of coding exercises, right and wrong",
    "explorer": "Data sets behind explorers",
}


def record(book: Book) -> list[tuple[str, str]]:
    """Count the book's pinned values by kind."""
    counts = Counter(key.split()[0] for page in book.listings.values() for key in page.values)
    rows = [(words, f"{counts[kind]:,}") for kind, words in KINDS.items()]
    return [
        *rows,
        ("All values computed and pinned", f"{counts.total():,}"),
        ("Python", platform.python_version()),
    ]


class BuildRecord(SphinxDirective):
    """A table of those counts, and of the version of each package named as an argument."""

    optional_arguments = 20

    def run(self) -> list[nodes.Node]:
        """Build the table."""
        counts = self.env.shapbook_facts["build-record"]  # type: ignore[attr-defined]
        rows = [*counts, *((name, version(name)) for name in self.arguments)]
        lines = [
            "| Fact | This build |",
            "|---|--:|",
            *(f"| {fact} | {value} |" for fact, value in rows),
        ]
        holder = nodes.container()
        self.state.nested_parse(StringList(lines), self.content_offset, holder)
        return list(holder.children)
