"""Cut a paragraph's nodes into sentences, keeping their maths and emphasis."""

import re
from typing import Any

from docutils import nodes

END = re.compile(r"(?<!\bal)(?<!\b[A-Za-z])[.?!][)\u201d]?$|(?<=\s[A-Z])[.?]$")


def sentences(paragraph: Any) -> list[nodes.paragraph]:
    """Return a copy of each sentence, as a paragraph of its own."""
    found, so_far = [nodes.paragraph()], ""
    for child in paragraph.children:
        if not isinstance(child, nodes.Text):
            found[-1] += child.deepcopy()
            so_far += "" if isinstance(child, nodes.footnote_reference) else child.astext()
            continue
        for piece in filter(None, re.split(r"(\s+)", str(child))):
            if piece.isspace() and END.search(so_far[-6:]):
                found.append(nodes.paragraph())
            else:
                found[-1] += nodes.Text(piece)
            so_far += piece
    return [sentence for sentence in found if sentence.astext().strip()]
