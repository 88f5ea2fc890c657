"""The directives with which an author says what goes on a slide. The page shows none of them."""

from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

LOGGER = logging.getLogger(__name__)
NAMES = ("slide", "slide-more", "slide-skip")


class mark(nodes.Invisible, nodes.TextElement):
    """Speaks of the block after it. Its children are the slide's heading."""


class Mark(SphinxDirective):
    """Any of the three. A cell adds its code with ``:code:``, and omits it with ``:output:``."""

    optional_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar[dict[str, Any]] = dict.fromkeys(["code", "output"], directives.flag)

    def run(self) -> list[nodes.Node]:
        """Leave the mark."""
        heading, _ = self.state.inline_text(" ".join(self.arguments), self.lineno)
        if heading and (self.name != "slide" or "\n" in self.arguments[0]):
            raise self.error("Only {slide} takes a heading, on its first line. Put text after it.")
        node = mark("", "", *heading, kind=self.name, **dict.fromkeys(self.options, True))
        self.set_source_info(node)
        return [node]


def is_marked(node: nodes.Node) -> bool:
    """Test for words written as ``[words]{.slide}``."""
    return isinstance(node, nodes.inline) and "slide" in node["classes"]


def is_chapter_level(node: Any) -> bool:
    """Say whether a block stands in the chapter's own text, and not in a box or a list."""
    parent = node.parent
    return parent is None or (
        isinstance(parent, nodes.section | nodes.document) and is_chapter_level(parent)
    )


def warn_of_stray_marks(app: Sphinx, doctree: nodes.document) -> None:
    """A mark that no slide would honour is a mistake."""
    node: Any
    for node in doctree.findall(lambda one: isinstance(one, mark) or is_marked(one)):
        block = node if isinstance(node, mark) else node.parent
        later = block.parent[block.parent.index(block) + 1 :]
        after = next((one for one in later if not isinstance(one, nodes.target)), None)
        if not is_chapter_level(block):
            fault = "a slide mark is inside another block. Mark that whole block, from outside"
        elif block is node and (after is None or isinstance(after, nodes.section | mark)):
            fault = "this slide mark has no block after it. Move it, or delete it"
        else:
            continue
        LOGGER.warning(fault, location=block)


def skip(writer: Any, node: nodes.Node) -> None:
    """Write nothing for a mark."""
    raise nodes.SkipNode
