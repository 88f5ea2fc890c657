"""Chapters in other people's styles: a statistics lecture, a scikit-learn tutorial, a saved lab."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from books import Course
from bs4 import BeautifulSoup
from nbclient import NotebookClient

pytestmark = pytest.mark.xdist_group("foreign")
PAGES = ["lecture", "week2/tutorial", "labs/lab 1"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course.of_pages(tmp_path_factory.mktemp("foreign"), dict.fromkeys(PAGES, ""))
    (course.root / "book/labs/lab 1.md").unlink()
    shutil.copytree(Path(__file__).with_name("foreign"), course.root, dirs_exist_ok=True)
    course.passes("pin")
    return course


def page(course, name):
    return BeautifulSoup(course.read(f"_build/html/book/{name}.html"), "html.parser").article


def outputs(course, name):
    return " ".join(part.get_text() for part in page(course, name).select(".cell_output"))


def test_the_lecture_shows_what_jupyter_shows(course):
    shown, lecture = outputs(course, "lecture"), page(course, "lecture")
    assert re.search(r"p = \d\.\de-\d\d", shown) and re.search(r"[23]\.\d+e-21", shown)
    assert "OLS Regression Results" in shown and "AssertionError: there are penguins" in shown
    assert "The bills differ by 3.4 mm" in lecture.get_text()
    assert "The probable error of a mean" in lecture.get_text()
    assert len(lecture.select("img.plot")) == 2
    assert "pounds" in course.read("pinned_values.json")


def test_the_tutorial_reads_its_own_data_and_another_pages_glue(course):
    tutorial = page(course, "week2/tutorial")
    assert "gap was 3.35" in tutorial.get_text()
    assert "GridSearchCV" in outputs(course, "week2/tutorial")
    assert len(tutorial.select("img.plot")) == 4


def test_the_saved_notebook_is_run_afresh_with_its_updates_and_clearings(course):
    shown = outputs(course, "labs/lab 1")
    for words in ["42", "finished", "epoch 2", "from the 5th shell", "(5, <object>)"]:
        assert words in shown
    for words in ["stale", "starting", "epoch 1", "hush"]:
        assert words not in shown
    assert len(page(course, "labs/lab 1").select("img.plot")) == 3


def test_unmarked_chapters_get_decks_with_their_figures(course):
    course.passes("slides")
    for name in PAGES:
        deck = BeautifulSoup(course.read(f"_build/slides/{name}.html"), "html.parser")
        assert len(deck.select("img.plot")) == len(page(course, name).select("img.plot"))
        for part in deck.select("[src]"):
            assert (course.root / "_build/slides" / name).parent.joinpath(part["src"]).is_file()


def test_a_second_run_matches_the_pins(course):
    shutil.rmtree(course.root / "_build/runs")
    assert "on 4 page(s): all match" in course.passes()


@pytest.mark.slow
def test_a_notebook_from_a_subfolder_finds_its_data(course):
    course.passes("notebooks")
    folder = course.root / "_build/notebooks/student/week2"
    notebook = nbformat.read(folder / "tutorial.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert "passed" in str([cell.get("outputs") for cell in notebook.cells])
