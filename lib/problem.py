"""Check a caller's model, tables and options, and put them in one standard form."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib import conditional
from lib.games import Floats, Masks
from lib.masking import marginal
from lib.models import choose_output, training_columns, unwrap
from lib.outputs import Output
from lib.tables import Groups, Tables, align, assign_players

MASKINGS = {
    "marginal": marginal,
    "gaussian": conditional.gaussian,
    "discrete": conditional.discrete,
}
MAX_EVALUATIONS = 10**10
PAIRS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Problem:
    """Everything that defines each row's game, apart from the row."""

    model: Any
    output: Output
    background: pd.DataFrame
    players: list[Hashable]
    owners: NDArray[np.int64]  # the player that owns each column
    masking: str

    def worths(self, rows: pd.DataFrame, coalitions: Masks, progress: Any = None) -> Floats:
        """Evaluate each coalition for each row: shape (rows, coalitions)."""
        worth = MASKINGS[self.masking](self.output, rows, self.background)
        worths = np.empty(len(rows) * len(coalitions))
        step = min(PAIRS_AT_ONCE, max(1, 2**20 // len(self.background)))
        for start in range(0, len(worths), step):
            pairs = np.arange(start, min(start + step, len(worths)))
            # One coalition for every row, then the next: trees score alike hybrids faster.
            coalition, row = np.divmod(pairs, len(rows))
            worths[pairs] = worth(row, coalitions[coalition][:, self.owners])
            if progress is not None:
                progress.update(len(pairs) / len(coalitions))
        return np.ascontiguousarray(worths.reshape(-1, len(rows)).T)

    def evaluations(self, n_rows: int, n_coalitions: int) -> int:
        """Count the hybrid rows that the model would have to score."""
        return n_rows * n_coalitions * len(self.background)

    def require_affordable(self, n_rows: int, n_coalitions: int, remedy: str) -> None:
        """Refuse, before starting, work that would not finish."""
        if (count := self.evaluations(n_rows, n_coalitions)) > MAX_EVALUATIONS:
            raise ValueError(
                f"This needs {count:,} model evaluations ({n_rows:,} rows x {n_coalitions:,} "
                f"coalitions x {len(self.background):,} background rows), and the limit is "
                f"{MAX_EVALUATIONS:,}. Use {remedy}, fewer rows or a smaller background."
            )


def pose(
    model: Any,
    rows: Any,
    background: Any,
    scale: str | None,
    target: Any,
    groups: Groups | None,
    masking: str,
) -> tuple[Problem, Tables]:
    """Validate the arguments that ``explain`` and ``model_game`` share."""
    if masking not in MASKINGS:
        raise ValueError(f"masking must be one of {list(MASKINGS)}, not {masking!r}.")
    model = unwrap(model)
    trained_on = training_columns(model)
    tables = align(rows, background, trained_on)
    columns = list(tables.rows.columns)

    takes_arrays = not tables.named
    if trained_on is None and hasattr(model, "predict"):
        if columns != tables.given_order:
            raise ValueError(
                "The rows and the background order their columns differently, and the model "
                "was fitted without column names. Put both in the training order."
            )
        if getattr(model, "n_features_in_", len(columns)) != len(columns):
            raise ValueError(
                f"The model was fitted on {model.n_features_in_} columns, but the rows have "
                f"{len(columns)}. Pass the same columns."
            )
        # scikit-learn warns when a model that was fitted on an array is shown names.
        takes_arrays |= hasattr(model, "n_features_in_") and all(
            isinstance(c, str) for c in columns
        )

    output = choose_output(model, scale, target, takes_arrays)
    players, owners = assign_players(tables, groups)
    return Problem(model, output, tables.background, players, owners, masking), tables
