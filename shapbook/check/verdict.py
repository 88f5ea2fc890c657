"""A book's pages, executed, and the verdict on them."""

import pickle
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from shapbook.check import drift, pins
from shapbook.check.shown import Listing, Shown, list_page
from shapbook.execute.runner import Run, environment, run_pages
from shapbook.files import digest, fingerprint, write_atomically
from shapbook.problems import BookError
from shapbook.source import structure, toc
from shapbook.source.loading import load_page
from shapbook.source.pages import Page

UPGRADE = (
    "{count} page(s) have pins in format 1, which leaves out colours, markup and repeats. "
    "Run `make pin` to pin those too."
)


def _kept_page(root: Path, installed: str, name: str) -> Page:
    """Parse a page only if it, or the parser, has changed since the last build."""
    file, store = toc.require_file(root, name), root / "_build" / "pages" / f"{name}.pickle"
    key = digest([installed, file, fingerprint(root / file)]).encode()
    with suppress(OSError):
        if (kept := store.read_bytes()).startswith(key):
            return pickle.loads(kept.removeprefix(key))
    page = load_page(root, name)
    if not any("load" in cell.metadata for cell in page.notebook.cells):  # code from a file
        write_atomically(store, key + pickle.dumps(page))
    return page


@dataclass
class Book:
    """The pages of the table of contents, each with a current run."""

    root: Path
    pages: dict[str, Page]
    runs: dict[str, Run]

    @classmethod
    def execute(cls, root: Path, names: list[str], timeout: float | None) -> "Book":
        """Read the pages, and run those whose results are stale."""
        installed = environment()
        load = cache(partial(_kept_page, root, installed))
        runs = run_pages(root, names, load, installed, timeout)
        pages = {name: load(name) for name in names}
        faults = [fault for page in pages.values() for fault in page.faults]
        labels = [label for page in pages.values() for label in page.labels]
        if faults := faults or list(structure.label_faults(labels)):
            raise BookError("\n".join(map(str, faults)))
        return cls(root, pages, runs)

    @cached_property
    def listings(self) -> dict[str, Listing]:
        """What each page shows, and the faults in how it shows it."""
        return {name: list_page(page, self.runs[name].results) for name, page in self.pages.items()}

    def verdict(self, n_warnings: int, accept: bool) -> tuple[bool, str]:
        """Compare with the pins, or replace them if ``accept``. Return success and a report."""
        problems = [
            problem
            for name, page in self.pages.items()
            for problem in sorted([*page.problems, *self.listings[name].problems])
        ]
        problems += [run.failure for run in self.runs.values() if run.failure]
        faults = [f"{len(problems)} problem(s) in the pages, listed above."] * bool(problems)
        faults += [f"{n_warnings} warning(s) from Sphinx, listed above."] * bool(n_warnings)
        try:
            first_time = accept and not (self.root / pins.FILE).exists()
            listed = toc.page_names(toc.read_toc(self.root))
            pinned = {} if first_time else pins.read_pins(self.root, listed)
            drifts = self._drifts(pinned)
        except BookError as error:
            faults.append(str(error))
            pinned, drifts = {}, []
        older = [name for name in self.pages if pins.OLDER in pinned.get(name, {})]

        # The parts of a new figure share one entry.
        lines = [str(one) for one in [*dict.fromkeys(d.problem for d in drifts), *problems]]
        lines += ["", drift.tally(drifts)] if drifts else []
        if faults:
            ending = "Nothing was pinned." if accept else "The build failed."
            advice = ["Mend those first. Then `make pin` accepts the new values."] * bool(drifts)
            return False, "\n".join([*lines, "", *faults, *advice, ending])
        if accept:
            if drifts or older or first_time:
                pins.write_pins(self.root, self._accepted(pinned))
            lines += [f"Brought {len(older)} page(s) up to format {pins.FORMAT}."] * bool(older)
            accepted = f"Accepted. {pins.FILE} now matches the book."
            return True, "\n".join([*lines, accepted if drifts or older else "Nothing to pin."])
        if drifts:
            ending = (
                "If you meant this, re-read the sentences at those lines, then accept the new\n"
                "values with `make pin` (or `shapbook pin`). The build failed."
            )
            return False, "\n".join([*lines, ending])
        count = sum(len(self._compared(name, pinned)) for name in self.pages)
        lines = [f"Checked {count:,} values on {len(self.pages)} page(s): all match."]
        return True, "\n".join(lines + [UPGRADE.format(count=len(older))] * bool(older))

    def _compared(self, name: str, pinned: pins.Pins) -> dict[str, Shown]:
        """Return what a page shows, in the format of its pins."""
        listing = self.listings[name]
        return listing.format_1 if pins.OLDER in pinned.get(name, {}) else listing.values

    def _is_gone(self, name: str) -> bool:
        """A page that is only left out of the contents keeps its pins. A deleted one does not."""
        return toc.page_file(self.root, name) is None

    def _drifts(self, pinned: pins.Pins) -> list[drift.Drift]:
        held = {
            name: {key: value for key, value in page.items() if key != pins.OLDER}
            for name, page in pinned.items()
        }
        drifts = []
        for name, page in self.pages.items():
            values, expected = self._compared(name, pinned), held.get(name, {})
            if self.runs[name].failure:  # what it did not reach has not vanished
                expected = {key: value for key, value in expected.items() if key in values}
            drifts += drift.compare(page.file, expected, values)
        for name in filter(self._is_gone, held):
            drifts += drift.compare(f"{name}.md (deleted)", held[name], {})
        return drifts

    def _accepted(self, pinned: pins.Pins) -> pins.Pins:
        accepted = {name: page for name, page in pinned.items() if not self._is_gone(name)}
        for name, listing in self.listings.items():
            old = pinned.get(name, {})
            # A value within tolerance keeps its pin, so that round-off never shows in a diff.
            accepted[name] = {
                key: old[key] if key in old and pins.same(old[key], item.value) else item.value
                for key, item in listing.values.items()
            }
        return accepted
