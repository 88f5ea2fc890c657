"""What must fail the build, twice, and what must not."""

import json
import signal
import subprocess
import sys
import time

import pytest
from books import HEADER, run

PINS, ONE, TWO, LIB = "pinned_values.json", "book/one.md", "book/two.md", "lib/__init__.py"


def cell(code, options=""):
    return f"```{{code-cell}} python\n{options}\n{code}\n```"


def hang(book):
    book.edit("_config.yml", "timeout: 60", "timeout: 5")
    book.append(TWO, cell("while True: pass"))


def edit(*arguments):
    return lambda book: book.edit(*arguments)


def append(text):
    return lambda book: book.append(TWO, text)


FAULTS = {
    "edited pin": (
        edit(PINS, '"58%"', '"59%"'),
        ["book/one.md:20", "pinned 59%, now 58%", "make pin"],
    ),
    "pin with no value": (edit(TWO, "{eval}`total`", "large"), [TWO, "vanished value total"]),
    "value with no pin": (
        append("Twice is {eval}`2 * total`."),
        [TWO, "new value 2 * total", "14"],
    ),
    "missing pins": (lambda book: (book.root / PINS).unlink(), [PINS, "missing"]),
    "truncated pins": (
        lambda book: (book.root / PINS).write_bytes(book.pins()[:200]),
        [PINS, "truncated"],
    ),
    "conflicted pins": (
        edit(PINS, ' "book/two"', '<<<<<<< HEAD\n "book/two"'),
        [PINS, "merge conflict"],
    ),
    "lib moves a number": (
        edit(LIB, "0.29", "0.28"),
        ["book/one.md:20", "pinned 58%, now 56%", "pinned 0 | 0.58", "changed answer share / 2"],
    ),
    "0.2% in one point of a figure": (
        edit(LIB, "2.5", "2.505"),
        [ONE, "fig-line", "pinned 2.5, now 2.505"],
    ),
    "data file": (edit("book/data/numbers.csv", "4", "5"), [TWO, "pinned 7, now 8"]),
    "broken claim": (
        edit(LIB, "0.29", "0.31"),
        ["book/one.md:16", "assert share < 0.6", "now 62%"],
    ),
    "cell raises": (append(cell("total / 0")), [TWO, "ZeroDivisionError", "at: total / 0"]),
    "cell warns": (
        append(cell("import warnings; warnings.warn('careful')")),
        [TWO, "warned", "careful"],
    ),
    "cell hangs": (hang, [TWO, "did not finish in 5 s"]),
    "cell kills Python": (
        append(cell("import os; os._exit(0)")),
        [TWO, "ended the Python process"],
    ),
    "expression raises": (append("{eval}`totl`"), [TWO, "totl", "NameError"]),
    "page not marked": (edit(TWO, HEADER, ""), [TWO, "not marked to be executed"]),
    "cell not executed": (append(f"::::{{note}}\n{cell('1')}\n::::"), [TWO, "not executed"]),
    "typed decimal": (append("It is 0.58."), ["book/two.md:20", "0.58 is typed"]),
    "typed percentage": (
        edit("book/index.md", "Welcome", "58% are"),
        ["book/index.md:3", "58% is typed"],
    ),
    "round-off": (append(cell("0.1 + 0.2 - 0.3")), [TWO, "is round-off"]),
    "mistyped link": (append("[there](thre.md)"), [TWO, "thre.md"]),
    "label removed from another page": (edit(TWO, "(sec-two)=", ""), [ONE, "sec-two"]),
    "missing footnote": (append("A claim.[^nowhere]"), [TWO, "nowhere"]),
    "missing source": (append("A claim.{footcite:p}`nobody`"), [TWO, "nobody"]),
    "empty page": (lambda book: (book.root / TWO).write_text(""), [TWO, "is empty"]),
    "not UTF-8": (lambda book: (book.root / TWO).write_bytes(b"# Caf\xe9"), [TWO, "not UTF-8"]),
    "no alt text": (edit(ONE, "  image:\n    alt: A line.\n", ""), [ONE, "no alt text"]),
    "answers alike": (edit(ONE, "- `share` =>", "- `share / 2` =>"), [ONE, "told apart"]),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_fails_every_time_and_names_its_place(book, name):
    spoil, expected = FAULTS[name]
    spoil(book)
    before = book.pins()
    for _ in range(2):
        outcome = book.shapbook("build")
        assert outcome.status == 1
        for words in expected:
            assert words in outcome.text
        assert book.pins() == before


def test_plain_jupyter_book_enforces_the_pins(book):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."]
    assert run(*command, cwd=book.root).status == 0
    book.edit(LIB, "0.29", "0.28")
    for _ in range(2):
        outcome = run(*command, cwd=book.root)
        assert outcome.status == 1
        assert "pinned 58%, now 56%" in outcome.text


def test_harmless_changes_pass_without_running_anything(book):
    book.edit(ONE, "The share is", "A new paragraph.\n\nWe find a share of")
    book.edit(
        "_toc.yml", "- file: book/one\n- file: book/two", "- file: book/two\n- file: book/one"
    )
    book.append(ONE, "A remark.[^aside]\n\n[^aside]: In a footnote.")
    for name in (ONE, PINS, "_toc.yml", "_config.yml"):
        text = "\ufeff" + book.read(name).replace("\n", "\r\n")
        (book.root / name).write_bytes(text.encode())
    report = book.passes()
    assert "running" not in report
    assert "We find a share of 58%" in book.read("_build/html/book/one.html")
    book.passes("clean")
    assert "running book/one.md" in book.passes()


def test_only_the_page_that_reads_a_file_runs_again(book):
    book.edit("book/data/numbers.csv", "3\n4", "4\n3")
    report = book.passes()
    assert "running book/two.md" in report
    assert "one.md" not in report


def test_a_file_outside_the_book_is_an_input_too(book, tmp_path):
    (tmp_path / "far.txt").write_text("1")
    book.append(TWO, cell("print(open('../../far' + '.txt').read())"))
    book.passes("pin")
    (tmp_path / "far.txt").write_text("2")
    assert "pinned 1, now 2" in book.shapbook("build").text


def test_pin_prints_old_and_new_and_changes_one_line(book):
    before = book.read(PINS).splitlines()
    book.edit("book/data/numbers.csv", "4", "5")
    assert "pinned 7, now 8" in book.passes("pin")
    assert set(book.read(PINS).splitlines()) ^ set(before) == {
        '  "eval total": "7"',
        '  "eval total": "8"',
    }
    book.passes()


@pytest.mark.parametrize("fault", ["cell raises", "mistyped link", "conflicted pins"])
def test_pin_writes_nothing_after_a_failed_run(book, fault):
    book.edit(LIB, "0.29", "0.28")
    FAULTS[fault][0](book)
    before = book.pins()
    assert book.shapbook("pin").status == 1
    assert book.pins() == before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_pin_loses_nothing(book, how):
    before, flag = book.pins(), book.root / "book" / "started"
    book.edit(LIB, "0.29", "0.28")
    book.edit(
        TWO, "import pandas", "import time; open('started', 'w'); time.sleep(50)\nimport pandas"
    )
    process = subprocess.Popen([sys.executable, "-m", "shapbook", "pin"], cwd=book.root)
    while not flag.exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(how)
    assert process.wait(30) != 0
    assert book.pins() == before
    book.edit(TWO, "time.sleep(50)", "")
    assert "pinned 58%, now 56%" in book.shapbook("build").text
    book.edit(LIB, "0.28", "0.29")
    book.passes()


def test_a_chapter_left_out_needs_no_pin_and_leaves_no_trace(book):
    before = book.pins()
    book.edit("_toc.yml", "- file: book/two\n", "")
    book.passes()
    book.passes("pin")
    assert book.pins() == before
    assert "The total is" not in book.site_text()
    page = book.read("_build/html/book/one.html")
    assert "See <span>the other chapter</span> and <span>that section</span>." in page
    book.edit(ONE, "two.md", "twoo.md")
    assert "twoo.md" in book.shapbook("build").text


def test_one_setting_removes_every_solution_and_answer(book):
    secrets = ["anzibar", "doubled", "ecretly", "1.16", "0.29", "data-answer"]
    assert all(secret in book.site_text() for secret in secrets)
    book.edit("_config.yml", "shapbook_solutions: true", "shapbook_solutions: false")
    book.passes()
    pages = [f for f in (book.root / "_build/html").rglob("*") if f.suffix != ".svg"]
    text = "".join(
        f.read_text(errors="ignore") for f in pages if f.is_file() and "_static" not in f.parts
    )
    assert [secret for secret in secrets if secret in text] == []
    assert "What is half the share?" in text


def test_a_value_stays_text(book):
    book.append(
        TWO, cell(r'name = "<script>*x* $a$ [b](c) {eval}`1` |"') + "\n\nIt is {eval}`name`."
    )
    book.passes("pin")
    page = book.read("_build/html/book/two.html")
    assert "It is &lt;script&gt;*x* $a$ [b](c) {eval}`1` |." in page


def test_a_chapter_can_be_a_jupyter_notebook(book):
    code = {"cell_type": "code", "source": "n = 6 * 7", "outputs": [], "execution_count": None}
    cells = [{"cell_type": "markdown", "source": "# Third"}, code]
    cells.append({"cell_type": "markdown", "source": "It is {eval}`n`."})
    notebook = {"cells": [c | {"metadata": {}} for c in cells], "metadata": {}}
    (book.root / "book/three.ipynb").write_text(
        json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4})
    )
    book.append("_toc.yml", "- file: book/three")
    book.passes("pin")
    assert "It is 42." in book.read("_build/html/book/three.html")
