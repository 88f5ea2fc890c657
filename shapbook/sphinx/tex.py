"""Have the site's own MathJax read each formula in the build, so that none breaks on the page."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dukpy
from docutils import nodes
from sphinx.application import Sphinx

from shapbook.sphinx.reporting import warn

SET_UP = """
globalThis.global = globalThis;
globalThis.MathJax = {
  loader: {
    paths: { mathjax: "." },
    require: (file) => (0, eval)(call_python("read", file)),
    load: ["adaptors/liteDOM", "input/tex", ...dukpy.load.filter((name) => /^.tex/.test(name))],
  },
  startup: { typeset: false },
  tex: { ...dukpy.tex, formatError: (_, error) => { throw error; } },
};
MathJax.tex.packages = { "[-]": ["noundefined"], ...dukpy.tex.packages };
0"""
READ = """
globalThis.faults = [];
(async (formulas) => {
  for (const tex of formulas) {
    faults.push(await MathJax.tex2mmlPromise(tex).then(() => "", (error) => error.message));
  }
})(dukpy.formulas);
0"""


def check_formulas(app: Sphinx, doctree: nodes.document) -> None:
    """Warn of bad TeX, and of prices that were read as TeX."""
    formulas: list[Any] = list(
        doctree.findall(lambda n: isinstance(n, nodes.math | nodes.math_block))
    )
    if not formulas:
        return
    faults = _faults(list(map(_as_on_the_page, formulas)), app.config.mathjax3_config or {})
    for formula, fault in zip(formulas, faults, strict=True):
        opening = formula.astext().strip().split("\n")[0][:40]
        if _is_between_prices(formula):
            warn(
                app,
                formula,
                f"“{opening}” is between $ signs, so is maths. For a price, write \\$",
                opening,
            )
        elif fault:
            warn(app, formula, f"{fault}, in the formula {opening}. Mend its TeX", opening)


def _faults(formulas: list[str], settings: dict[str, Any]) -> list[str]:
    package: Any = find_spec("sphinx-mathjax-offline")
    folder = Path(package.origin).parent / "static" / "mathjax"
    engine = dukpy.JSInterpreter()  # one for each page, as a page may define commands
    engine.export_function("read", lambda file: (folder / file).read_text(encoding="utf-8"))
    engine.evaljs(
        SET_UP, tex=settings.get("tex", {}), load=settings.get("loader", {}).get("load", [])
    )
    engine.evaljs((folder / "startup.js").read_text(encoding="utf-8") + ";0")
    engine.evaljs(READ, formulas=formulas)
    return list(engine.evaljs("faults"))


def _as_on_the_page(formula: Any) -> str:
    """Sphinx aligns a display of several lines."""
    tex = formula.astext()
    is_aligned = isinstance(formula, nodes.math_block) and re.search(r"\\\\|\S\n\n\s*\S", tex)
    return (
        rf"\begin{{aligned}}{tex}\end{{aligned}}"
        if is_aligned and not formula.get("nowrap")
        else tex
    )


def _is_between_prices(formula: Any) -> bool:
    """Test for what lies between the signs in "$5 or $10", "$ 5 or $ 10" and "5$ or 10$"."""
    if not isinstance(formula, nodes.math):
        return False
    place, tex = formula.parent.index(formula), formula.astext()
    before = "".join(part.astext() for part in formula.parent[:place])
    after = "".join(part.astext() for part in formula.parent[place + 1 :])
    signs_lead = re.match(
        r"\d(.*\0\d|[^\\]* [a-z]{2,}( [A-Z]+)?\0 \d)", f"{tex}\0{after}", re.DOTALL
    )
    return bool(signs_lead or (before[-1:].isdigit() and re.fullmatch(r"[^\\]*\s\d+", tex)))
