"""Shapley values for games and for fitted models.

Data flows one way: model + row + background -> game -> values -> ``Explanation`` -> plot.
To read the package, follow it: ``games``, ``tabular.masking``, ``tabular.explaining``.
"""

import sys

from lib.course import examples, exams, explorers
from lib.display import diagrams, formatting, plots, style
from lib.display.formatting import below, table
from lib.games import Estimate, Game, estimate, estimators, interactions, owen, shapley
from lib.results.comparison import Comparison
from lib.results.explanation import Explanation, PairExplanation
from lib.tabular import explaining
from lib.tabular.explaining import compare_backgrounds, explain, explain_classes, model_game
from lib.tabular.masking import hybrids
from lib.tabular.pairs import explain_pairs

# Chapters import these by their short names, as in ``from lib.exams import problem``.
SHORT = diagrams, estimators, examples, exams, explaining, explorers, formatting, plots, style
sys.modules.update({f"lib.{module.__name__.rpartition('.')[2]}": module for module in SHORT})

__all__ = [
    "Comparison",
    "Estimate",
    "Explanation",
    "Game",
    "PairExplanation",
    "below",
    "compare_backgrounds",
    "diagrams",
    "estimate",
    "examples",
    "exams",
    "explain",
    "explain_classes",
    "explain_pairs",
    "explorers",
    "hybrids",
    "interactions",
    "model_game",
    "owen",
    "plots",
    "shapley",
    "style",
    "table",
]
