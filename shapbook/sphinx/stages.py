"""One build: execute the book before Sphinx reads it, and judge it afterwards.

Sphinx is handed each page as a finished notebook, so MyST-NB only lays the outputs out.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from shapbook.check.verdict import Book
from shapbook.coding import runtime
from shapbook.export import notebooks
from shapbook.export.markdown import Markdown
from shapbook.files import digest, fingerprint
from shapbook.problems import BookError
from shapbook.slides import deck
from shapbook.source import toc
from shapbook.sphinx import front, getting, left_out, quoted
from shapbook.sphinx.record import record

STATIC = Path(__file__).with_name("static")
FAILED_FOOTER = """.extra_footer { font-size: 0; }
.extra_footer::after { font-size: 1rem; content: "This build failed. Its numbers are unchecked."; }
"""
HEADING = "```{rubric} Sources\n```"
# A page that cites, and lists no sources, gets a list at its foot, so that it can stand alone.
SOURCES = {
    "footcite": ("footbibliography", "```{footbibliography}\n```"),
    "cite": ("bibliography", "```{bibliography}\n:filter: docname in docnames\n```"),
}


class Build:
    """The state of one build, with a method for each Sphinx event that it answers."""

    contents: dict[str, Any]
    names: list[str]
    book: Book
    wheel: str | None

    def configure(self, app: Sphinx, config: Config) -> None:
        """Show Sphinx only the pages of the table of contents."""
        root, scratch = Path(app.srcdir), Path(app.doctreedir)
        with _stopping_on_errors():
            contents = toc.read_toc(root)
            if config.shapbook_only:
                contents = {"format": "jb-book", "root": config.shapbook_only}
            self.contents, self.names = contents, toc.page_names(contents)
            config.include_patterns = [toc.require_file(root, name) for name in self.names]

        scratch.mkdir(parents=True, exist_ok=True)
        (scratch / "_toc.yml").write_text(toc.dump(contents), encoding="utf-8")
        config.external_toc_path = str(scratch / "_toc.yml")
        config.shapbook_left_out = left_out.targets_left_out(root, self.names)
        config.nb_custom_formats = {".md": ["nbformat.reads", {"as_version": 4}]}
        config.nb_execution_mode = "off"
        # MyST looks for a citation's footnote before the bibliography has made it.
        config.suppress_warnings = [*config.suppress_warnings, "myst.footnote"]
        config.suppress_warnings += ["bibtex.duplicate_citation", "bibtex.duplicate_label"]
        # The first is for [words]{.slide}. The second reads <img> less well than pictures.py.
        config.myst_enable_extensions = {*config.myst_enable_extensions, "attrs_inline"} - {
            "html_image"
        }
        config.html_domain_indices = False  # no page links to them
        config.html_copy_source = False  # the sources hold the answers
        config.myst_footnote_transition = False
        config.html_static_path = [str(STATIC), *config.html_static_path]
        config.templates_path = [*config.templates_path, str(STATIC.with_name("templates"))]
        # On a phone that button covers the text.
        config.html_theme_options = {"back_to_top_button": False} | config.html_theme_options
        logo = config.html_theme_options.setdefault("logo", {})
        logo.setdefault("text", escape(config.html_title))
        self._forget_other_layout(app, contents)

    def _forget_other_layout(self, app: Sphinx, contents: dict[str, Any]) -> None:
        """Leave no file of a dropped chapter, or of a solution now hidden, in the site."""
        note = Path(app.doctreedir) / "layout"
        layout = digest([contents, app.config.shapbook_solutions, getting.site_address(app)])
        if note.exists() and note.read_text() != layout:
            shutil.rmtree(app.outdir, ignore_errors=True)
            Path(app.outdir).mkdir(exist_ok=True)
            (Path(app.doctreedir) / "environment.pickle").unlink(missing_ok=True)
        note.write_text(layout)  # last, so that an interrupted clearing is done again

    def execute(self, app: Sphinx) -> None:
        """Run the stale pages. While Sphinx was starting up, so were the kernels."""
        _mark_site(app, passed=False)
        timeout = app.config.nb_execution_timeout
        with _stopping_on_errors():
            limit = timeout if timeout and timeout > 0 else None
            self.book = Book.execute(Path(app.srcdir), self.names, limit)
            has_exercises = any("coding" in page.names_used for page in self.book.pages.values())
            if has_exercises and app.config.shapbook_run_in_page:
                runtime.install(Path(app.outdir) / "_runtime")
        if any(run.failure for run in self.book.runs.values()):
            app.config.suppress_warnings += ["ref"]  # the figures after a failed cell are missing
        deck.install_reveal(app)
        self.wheel = getting.build_wheel(app)

    def outdated(self, app: Sphinx, env: BuildEnvironment, *_: Any) -> list[str]:
        """Name the pages to read again: those whose text or results changed."""
        # Sphinx warns only while reading or writing a page. After a build that warned or was
        # interrupted, every page is read again, so that a fault cannot pass on the second try.
        unfinished = Path(app.doctreedir) / "unfinished"
        before = {} if unfinished.exists() else getattr(env, "shapbook_pages", {})
        unfinished.touch()
        facts = {  # about the whole book, by the directive or role that shows them
            "build-record": record(self.book),
            "route": front.route(self.contents, self.book.pages),
            "course": (app.config.html_title, app.config.author),
        }
        now, shared = {}, [app.config.shapbook_left_out, self.wheel]
        for name, page in self.book.pages.items():
            run, used = self.book.runs[name], [facts[k] for k in facts if k in page.names_used]
            now[name] = digest([shared, page.text, run.key, run.version, used])
        env.shapbook_pages, env.shapbook_facts = now, facts  # type: ignore[attr-defined]
        return [name for name in now if now[name] != before.get(name)]

    def substitute(self, app: Sphinx, name: str, source: list[str]) -> None:
        """Swap a page's source for its executed notebook."""
        page = self.book.pages[name]
        notebook = page.filled(self.book.runs[name].results)
        used = {role.partition(":")[0] for role in page.names_used}
        lists = [text for role, (own, text) in SOURCES.items() if role in used and own not in used]
        if lists:
            notebook.cells.append(nbformat.v4.new_markdown_cell("\n\n".join([HEADING, *lists])))
            notebook.metadata.get("source_map", []).append(0)
        source[0] = json.dumps(notebook, default=str)

    def relink(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Write every page again if a link target came or went, or a style or script changed."""
        kinds = [env.domaindata["std"]["anonlabels"], env.domaindata["std"]["objects"]]
        kinds += [env.domaindata["math"]["objects"], env.domaindata["py"]["objects"]]
        named = [sorted(map(str, kind)) for kind in [*kinds, getattr(env, "proof_list", {})]]
        titles = sorted(title.astext() for title in env.titles.values())
        glued = [  # another page may paste these
            (key, item.value)
            for listing in self.book.listings.values()
            for key, item in listing.values.items()
            if key.startswith("glue ")
        ]
        # Sphinx copies styles and scripts only when it has some page to write.
        folders = [Path(app.confdir, folder) for folder in app.config.html_static_path]
        assets = [fingerprint(file) for folder in folders for file in sorted(folder.rglob("*"))]
        targets = digest([named, sorted(kinds[0].items()), titles, glued, assets])
        note = Path(app.doctreedir) / "targets"
        changed = not note.exists() or note.read_text() != targets
        note.write_text(targets)
        return list(env.found_docs) if changed else []

    def offer_editions(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        """Write a page's notebooks and slides beside it, and link to them under its title."""
        if (page := self.book.pages.get(name)) is None:
            return
        folder, prose = (Path(app.outdir) / name).parent, Markdown(app, name)
        wheel = self.wheel and (getting.site_address(app) or "../" * name.count("/")) + self.wheel
        solutions = app.config.shapbook_solutions
        files = notebooks.write_notebooks(page, doctree, prose, folder, wheel, solutions)
        is_front = name == self.names[0] and not app.config.shapbook_only
        wants_deck = page.notebook.metadata.get("slides", not is_front)
        slides = deck.write_deck(app, name, doctree, context) if wants_deck else None
        if links := getting.page_links(app, name, files, slides, context["pathto"](getting.PAGE)):
            context["body"] = context["body"].replace("</h1>", f"</h1>{links}", 1)

    def judge(self, app: Sphinx, exception: Exception | None) -> None:
        """Report on every page, read again or not, and set the exit status."""
        if exception is not None:
            return
        if not app._warncount:
            (Path(app.doctreedir) / "unfinished").unlink()
        for name, listing in self.book.listings.items():
            listing.values |= quoted.quoted_in(app, name)
        passed, report = self.book.verdict(app._warncount, app.config.shapbook_accept)
        print(report, file=sys.stdout if passed else sys.stderr, flush=True)
        app.statuscode = app.statuscode or int(not passed)
        _mark_site(app, passed=not app.statuscode)


def _mark_site(app: Sphinx, passed: bool) -> None:
    """Keep the footer true on every page, without writing each one again."""
    sheet = Path(app.outdir, "_static", "verdict.css")
    sheet.parent.mkdir(parents=True, exist_ok=True)
    sheet.write_text("" if passed else FAILED_FOOTER, encoding="utf-8")


@contextmanager
def _stopping_on_errors() -> Iterator[None]:
    """End with the message alone, which Sphinx would bury in a traceback."""
    try:
        yield
    except BookError as error:
        sys.exit(f"{error}\nThe build failed.")
