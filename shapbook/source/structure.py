"""Find the faults that would garble all that follows them, so that they are reported alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import yaml
from mdit_py_plugins.front_matter import front_matter_plugin

from shapbook.files import yaml_fault
from shapbook.problems import Problem
from shapbook.source import markup, vocabulary

BLOCKS = markup.block_parser().use(front_matter_plugin)
ANSWERS = "answers"
OPTIONS = re.compile(r"[ \t>]*---(?s:.*?)\n[ \t>]*---|(?:[ \t>]*:\w.*\n?)*")
OPTION = re.compile(r"""^[ \t>]*:?(?:label|name): *["']?([^\s#"']+)""")
TARGET = re.compile(r"^\((\S+)\)=\s*$")
EQUATION = re.compile(r"\$\$ *\((\S+)\)\s*$")
NOT_A_FENCE = re.compile(r"^ *`{3,}\{[\w:-]+\} (?!.*```)", re.MULTILINE)
Fault = tuple[int, str]  # a line, counted from 0, and what is wrong there


@dataclass(frozen=True)
class Label:
    """A name that something has, or, for the kind ``ANSWERS``, the exercise that it answers."""

    kind: str
    name: str
    file: str
    line: int


def unclosed(text: str, offset: int = 0) -> Iterator[Fault]:
    """Yield each block that lacks its closing fence. Markdown would close it in silence."""
    lines = text.split("\n")
    for token in BLOCKS.parse(text):
        if token.map and token.type == "inline" and (found := NOT_A_FENCE.search(token.content)):
            line = token.map[0] + token.content.count("\n", 0, found.start())
            yield (
                offset + line,
                "a title with a backtick needs a fence of colons: :::{name} ... :::",
            )
        if not token.map or token.type not in ("fence", "colon_fence"):
            continue
        (first, last), fence, name = token.map, token.markup, markup.directive_name(token)
        is_closed = last > first + 1 and lines[last - 1].strip(" \t>").startswith(fence)
        opens_another = re.search(rf"^ {{0,3}}{fence}{fence[0]}* *[{{\w]", token.content, re.M)
        if not is_closed or (opens_another and name):
            remedy = f"End it with a line of {fence} alone"
            remedy += ". A block that holds another needs a longer fence" * bool(opens_another)
            yield offset + first, f"this block is not closed. {remedy}"
        elif markup.holds_markdown(name):
            yield from unclosed(token.content, offset + first + 1)


def unreadable_settings(text: str) -> Iterator[Fault]:
    """Yield the faults in the YAML of a page's front matter and of its cells."""
    for token in BLOCKS.parse(text):
        settings = token.content if token.type == "front_matter" else ""
        if token.type == "fence" and markup.directive_name(token) == "code-cell":
            between_dashes = re.match(r"(?s)-{3,}.*?(?=\n-{3,}|\Z)", token.content)
            after_colons = re.match(r"(?:[ \t]*:.*\n)*", token.content)
            settings = (between_dashes or after_colons or [""])[0]
            settings = settings if between_dashes else re.sub(r"(?m)^\s*:", "", settings)
        if not settings:
            continue
        try:
            yaml.safe_load(settings)
        except yaml.YAMLError as error:
            line, message = yaml_fault(error)
            yield (token.map or [0])[0] + 1 + line, message


def unpaired(texts: Iterable[tuple[int, str]]) -> Iterator[Fault]:
    """Given a page's stretches of Markdown, yield each start or end that lacks the other."""
    opened: tuple[int, str] | None = None
    for offset, text in [*texts, (0, "# The end")]:
        for token in BLOCKS.parse(text):
            line = offset + (token.map or [0])[0]
            kind, _, side = markup.directive_name(token).partition("-")
            side = side if kind in ("exercise", "solution") else ""
            if opened and side == "end" and kind == opened[1]:
                opened = None
                continue
            if opened and (side == "start" or token.type == "heading_open" or kind == "exercise"):
                yield opened[0], _no_end(opened[1])
                opened = None
            if side == "end":
                yield line, f"this {{{kind}-end}} has no {{{kind}-start}}. Add one, or delete it"
            if side:
                opened = (line, kind) if side == "start" else None


def _no_end(kind: str) -> str:
    return f"this {kind} has no {{{kind}-end}} before the next exercise or heading. Add one"


def labels_in(text: str, file: str, offset: int) -> Iterator[Label]:
    """Yield the labels in a stretch of Markdown."""
    lines = text.split("\n")
    is_code = [False] * len(lines)
    for first, last, name in markup.fences(text):
        if not name or name in vocabulary.CODE_DIRECTIVES:
            is_code[first:last] = [True] * (last - first)
        if name in ("solution", "solution-start"):
            yield Label(ANSWERS, lines[first].partition("}")[2].strip(), file, offset + first)
        if name and name != "coding":  # the label of that is only for its own page
            kind = "equation" if name == "math" else name.split(":")[0].split("-")[0]
            options = (OPTIONS.match("\n".join(lines[first + 1 : last])) or [""])[0]
            for line, option in enumerate(options.split("\n"), start=first + 1):
                if found := OPTION.match(option):
                    yield Label(kind, found[1], file, offset + line)
    for line, words in enumerate(lines):
        for kind, pattern in [("target", TARGET), ("equation", EQUATION)]:
            if not is_code[line] and (found := pattern.search(words)):
                yield Label(kind, found[1], file, offset + line)


def label_faults(labels: list[Label]) -> Iterator[Problem]:
    """Check a whole book's labels. Sphinx misses a repeat when it reads pages side by side."""
    first_use: dict[tuple[str, str], Label] = {}
    exercises = {label.name for label in labels if label.kind == "exercise"}
    for label in labels:
        if label.kind == ANSWERS:
            if label.name not in exercises:
                fault = f"no exercise is labelled {label.name}. Name the :label: of this one's"
                yield Problem(label.file, label.line, f"{fault} exercise")
            continue
        family = label.kind if label.kind in ("equation", "prf") else ""
        if (other := first_use.setdefault((family, label.name), label)) is not label:
            fault = f"the label {label.name} is already used in {other.file}"
            yield Problem(label.file, label.line, f"{fault}. Rename it here, and what refers to it")
