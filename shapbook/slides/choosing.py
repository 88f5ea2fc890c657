"""Choose a chapter's slides.

What the author marked gets one, as does every figure, theorem and question. While the deck is
short, the chapter's other blocks fill it, the most telling kinds first. Prose becomes notes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from docutils import nodes
from sphinx_exercise.nodes import is_exercise_node, solution_node

from shapbook.slides.marks import is_marked, mark
from shapbook.slides.sentences import sentences

FILLED_TO = 20  # slides
ALWAYS, LISTS, KEY_SENTENCES, EQUATIONS, TABLES, EXERCISES, CODE, OPENINGS = range(8)
MOST_LINES = 18  # of a cell that nobody marked


@dataclass
class Slide:
    """Blocks under a heading. The lower its rank, the sooner it gets into the deck."""

    section: Any
    place: int  # of its first block, among the chapter's
    rank: int = ALWAYS
    heading: list[Any] = field(default_factory=list)
    blocks: list[Any] = field(default_factory=list)
    notes: list[Any] = field(default_factory=list)
    last: int = -1  # the place of the last block that a mark gave it


def choose_slides(doctree: nodes.document) -> list[Slide]:
    """Return the slides in order. The first is the title's, and holds only notes."""
    blocks = list(_blocks(doctree))
    opening = Slide(next(doctree.findall(nodes.section)), -1)
    offered = [opening, *_offered(blocks)]
    for section in {id(slide.section): slide.section for slide in offered}.values():
        own = (slide for slide in offered if slide.section is section)
        min(own, key=lambda slide: slide.rank).rank = ALWAYS  # no section goes unmentioned
    offered.sort(key=lambda slide: slide.rank)
    count = max(FILLED_TO, sum(slide.rank == ALWAYS for slide in offered))
    chosen = sorted(offered[:count], key=lambda slide: slide.place)

    for place, block in enumerate(blocks):
        if isinstance(block, nodes.paragraph | nodes.math_block | nodes.Sequential | solution_node):
            _speaks_of(chosen, block, place).notes.append(block)
    return chosen


def _blocks(holder: Any) -> Iterator[Any]:
    for child in holder.children:
        if isinstance(child, nodes.section):
            yield from _blocks(child)
        elif isinstance(child, mark) or not isinstance(
            child, nodes.Invisible | nodes.title | nodes.rubric | nodes.footnote
        ):
            yield child


def _speaks_of(slides: list[Slide], block: Any, place: int) -> Slide:
    """Prose belongs to the slide that it leads into, or else to the one that it follows."""
    before = [slide for slide in slides if slide.place <= place][-1]
    after = next((slide for slide in slides if slide.place > place), None)
    if after and after.section is block.parent and isinstance(block, nodes.paragraph):
        leads_in = after.place == place + 1 and max(before.place, before.last) < place
        return after if leads_in or before.section is not block.parent else before
    return before


def _offered(blocks: list[Any]) -> Iterator[Slide]:
    latest: Slide | None = None
    sign = previous = None
    for place, block in enumerate(blocks):
        if isinstance(block, mark):
            sign = block
            continue
        kind, section = sign and sign["kind"], block.parent
        words = [_as_sentence(span) for span in block.findall(is_marked)]
        shown = words or _shown(block, sign)
        if "question" in block["classes"] and kind != "slide-more":
            shown[:0] = _figures_named_in(block[1], blocks)
        goes_on = latest is not None and latest.section is section and kind != "slide"
        if kind == "slide-skip":
            pass
        elif (
            latest
            and goes_on
            and (kind or (words and not any(map(_stands_alone, latest.blocks[-1:]))))
        ):
            latest.blocks, latest.last = latest.blocks + shown, place
        elif kind or words or _rank(block) == ALWAYS:
            heading = [part.deepcopy() for part in sign.children] if sign else []
            yield (latest := Slide(section, place - bool(sign), ALWAYS, heading, shown, last=place))
        elif (rank := _rank(block)) is not None:
            yield Slide(section, place, rank, [], _in_context(block, shown, previous))
        sign, previous = None, block


def _rank(block: Any) -> int | None:
    classes = set(block["classes"])
    if isinstance(block, nodes.paragraph):
        if any(block.findall(nodes.image)):
            return ALWAYS
        is_stressed = any(len(part.astext().split()) > 3 for part in block.findall(nodes.strong))
        return KEY_SENTENCES if is_stressed else OPENINGS
    if is_exercise_node(block):
        return EXERCISES
    if isinstance(block, solution_node) or "dropdown" in classes or "coding" in classes:
        return None
    if _stands_alone(block) or any(block.findall(nodes.image)):
        return None if block.tagname == "proof_node" else ALWAYS
    if isinstance(block, nodes.Sequential | nodes.Admonition | nodes.definition_list):
        return LISTS
    if isinstance(block, nodes.math_block):
        return EQUATIONS
    if isinstance(block, nodes.table) or _has_table(block):
        return TABLES
    is_code = isinstance(block, nodes.literal_block) or classes & {"cell"}
    is_short = 0 < sum(one.astext().count("\n") + 1 for one in _shown(block, None)) <= MOST_LINES
    return CODE if is_code and is_short else None


def _stands_alone(block: Any) -> bool:
    return bool({"goals", "question", "proof"} & set(block["classes"])) or is_exercise_node(block)


def _has_table(cell: Any) -> bool:
    return any("text_html" in raw["classes"] for raw in cell.findall(nodes.raw))


def _shown(block: Any, sign: Any) -> list[Any]:
    """Copy a block. A cell gives its outputs, and its code if that is open and is the point."""
    if block.get("nb_element") != "cell_code":
        return [block.deepcopy()]
    of_kind = {part.get("nb_element"): part for part in block.children}
    code, outputs = of_kind.get("cell_code_source"), of_kind.get("cell_code_output")
    pictures = list(block.findall(nodes.figure)) or list(block.findall(nodes.image))
    is_open = not any(name.startswith("tag_hide") for name in block["classes"])
    is_the_point = is_open and not pictures and not _has_table(block)
    wanted = [code] * ("code" in (sign or ()) or (is_the_point and "output" not in (sign or ())))
    return [part.deepcopy() for part in [*wanted, *(pictures or [outputs])] if part is not None]


def _figures_named_in(prompt: Any, blocks: list[Any]) -> list[Any]:
    """A class cannot turn back to the figure that a question asks about."""
    named = {link.get("refid") for link in prompt.findall(nodes.reference)}
    figures = (figure for block in blocks for figure in block.findall(nodes.figure))
    return [
        nodes.figure(
            "", *(one.deepcopy() for one in figure.findall(nodes.image)), ids=figure["ids"]
        )
        for figure in figures
        if named & set(figure["ids"])
    ][:1]


def _in_context(block: Any, shown: list[Any], previous: Any) -> list[Any]:
    """Cut a paragraph down to its point, and give anything else the sentences before it."""
    if isinstance(block, nodes.paragraph):
        parts = sentences(block)
        stressed = [k for k, part in enumerate(parts) if any(part.findall(nodes.strong))]
        return parts[max(0, stressed[0] - 2) :][:3] if stressed else parts[:3]
    leads_in = isinstance(previous, nodes.paragraph) and previous.parent is block.parent
    return sentences(previous)[-2:] + shown if leads_in and not _stands_alone(block) else shown


def _as_sentence(span: Any) -> nodes.paragraph:
    return nodes.paragraph("", "", *(part.deepcopy() for part in span.children))
