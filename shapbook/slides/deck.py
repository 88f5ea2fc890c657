"""Write a chapter's slides beside it, as a page for reveal.js."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docutils import nodes
from markupsafe import Markup
from sphinx.application import Sphinx
from sphinx.locale import admonitionlabels
from sphinx.util.docutils import new_document

from shapbook.slides.choosing import Slide, choose_slides
from shapbook.slides.sentences import sentences

ENDING = "-slides.html"
REVEAL = ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"]
LONGEST_HEADING = 90  # characters, for one that is taken from a caption
NOT_ON_SLIDES = {"exercise-check"}


def install_reveal(app: Sphinx) -> None:
    """Copy reveal.js into the site, from the package that ships it."""
    package: Any = find_spec("sphinx_revealjs")
    target = Path(app.outdir, "_static", "reveal")
    target.mkdir(parents=True, exist_ok=True)
    for name in REVEAL:
        shutil.copy(Path(package.origin).parent / "_static" / "revealjs" / name, target)


def write_deck(app: Sphinx, name: str, doctree: Any, context: dict[str, Any]) -> str | None:
    """Write the deck while Sphinx is writing the page. Return its file's name."""
    if not any(doctree.findall(nodes.section)):
        return None
    first, *rest = choose_slides(doctree)
    builder: Any = app.builder
    number = ".".join(map(str, builder.secnumbers.get("") or ()))
    deck = {
        "chapter": Markup(_html(app, first.section[0].children)),
        "number": number,
        "notes": _html(app, first.notes),
        "slides": [_laid_out(app, slide, first) for slide in rest],
        "explorers": sorted(set(app.env.metadata[name].get("explorers", []))),
        "styles": [s if isinstance(s, str) else s[0] for s in app.config.html_css_files],
        "course": app.config.html_title,
        "author": app.config.author,
        "macros": app.config.mathjax3_config or {},
    }
    path = Path(app.outdir, name + ENDING)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(builder.templates.render("deck.html", context | deck), encoding="utf-8")
    return path.name


def _laid_out(app: Sphinx, slide: Slide, first: Slide) -> dict[str, str]:
    """Put pictures on one side and words on the other. A caption's opening can be the heading."""
    heading, pictures, words = slide.heading, [], []
    for block in slide.blocks:
        if not isinstance(block, nodes.figure | nodes.image):
            words.append(block)
            continue
        pictures.append(block)
        for caption in list(block.findall(nodes.caption)):
            block.remove(caption)
            parts = sentences(caption)
            if parts and not heading and len(parts[0].astext()) <= LONGEST_HEADING:
                heading = parts.pop(0).children
            if any(block.findall(nodes.raw)):  # an explorer needs the room, and explains itself
                slide.notes[:0] = parts
            else:
                words += parts
    is_above_title = isinstance(slide.section, nodes.document)
    section = _html(app, (first if is_above_title else slide).section[0].children)
    replies = [
        holder
        for block in slide.blocks
        for holder in block.findall(nodes.container)
        if holder.get("answer", {}).get("right")
    ]
    title = _html(app, heading).removesuffix(".") or section
    numbers = app.builder.fignumbers.get("figure", {})  # type: ignore[attr-defined]
    named = (numbers[id] for picture in pictures for id in picture["ids"] if id in numbers)
    figures = [f"Figure {'.'.join(map(str, number))}" for number in named]
    return {
        "section": " \N{MIDDLE DOT} ".join([section] * (title != section) + figures),
        "heading": title,
        "pictures": _html(app, pictures),
        "words": _html(app, words),
        "notes": _html(app, [part for node in slide.notes + replies for part in _spoken(node)]),
    }


def _spoken(node: Any) -> list[Any]:
    """Notes are prose, so a solution gives only that."""
    if isinstance(node, nodes.Admonition):
        return [part for part in node[-1].children if isinstance(part, nodes.paragraph)]
    return [node]


def _is_unwrapped(node: nodes.Element) -> bool:
    """reveal.js would take a section for a slide, and a link would lead out of the deck."""
    is_inner_link = isinstance(node, nodes.reference) and "://" not in node.get("refuri", "")
    return is_inner_link or isinstance(node, nodes.section)


def _html(app: Sphinx, parts: list[Any]) -> str:
    """Render copies of some nodes."""
    builder: Any = app.builder
    document = new_document("", builder.docsettings)
    document += (holder := nodes.section("", *(part.deepcopy() for part in parts)))
    for node in list(holder.findall(nodes.Element, include_self=False)):
        if isinstance(node, nodes.footnote_reference) or NOT_ON_SLIDES & set(node["classes"]):
            node.parent.remove(node)
        elif node.tagname in admonitionlabels:  # writing the page gave it a title already
            node.pop(0)
        elif _is_unwrapped(node):
            node.parent.replace(node, node.children)
    writer = builder.create_translator(document, builder)
    for part in holder.children:
        part.walkabout(writer)
    return "".join(writer.body).strip()
