"""Check a caller's model, tables and options, and put them in one standard form."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats, Ints, Masks
from lib.models.libraries import training_columns
from lib.models.outputs import Output
from lib.models.scales import EVERY, choose_output, require_fitted_on_tables
from lib.models.wrappers import is_stock, take_apart
from lib.tabular import conditional, containers
from lib.tabular.alignment import Groups, align, assign_players
from lib.tabular.losses import Loss, loss_of
from lib.tabular.masking import marginal

MASKINGS = {
    "marginal": marginal,
    "gaussian": conditional.gaussian,
    "discrete": conditional.discrete,
    "forest": conditional.forest,
}
MAX_EVALUATIONS = 10**10
PAIRS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Problem:
    """Everything that defines some rows' games, one for each row and target."""

    model: Any
    output: Output
    rows: pd.DataFrame
    background: pd.DataFrame
    background_outputs: Floats
    given_order: list[Hashable]  # of the columns; the tables have the model's
    players: list[Hashable]
    owners: Ints  # the player that owns each column
    masking: str
    loss: Loss | None
    n_jobs: int | None
    progress: Callable[[float], object] = lambda rows_done: None

    @property
    def is_a_mean(self) -> bool:
        """Say whether a row's game is the mean of one game for each background row."""
        return self.masking == "marginal" and not self.loss

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """The empty and the full coalition's worths, each of shape (rows, targets)."""
        full = self.output(self.rows)
        empty = np.broadcast_to(self.background_outputs.mean(axis=0), full.shape)
        if self.loss:
            return self.loss(empty, slice(None)), self.loss(full, slice(None))
        return empty, full

    @cached_property
    def _ranked_background(self) -> pd.DataFrame:
        """Trees score hybrids faster when alike ones come together."""
        if self.masking == "forest":  # its random choices must not depend on the target
            return self.background
        return self.background.take(np.argsort(self.background_outputs[:, 0], kind="stable"))

    def worths(self, count: int, coalitions: Callable[[Ints], Masks]) -> Floats:
        """Evaluate some coalitions for rows indexed by position: shape (rows, targets, count)."""
        rows, background = self.rows, self._ranked_background
        worth = MASKINGS[self.masking](self.output, rows, background)
        worths = np.empty((count * len(rows), len(self.output.targets)))
        step = min(PAIRS_AT_ONCE, max(1, 2**20 // max(len(background), len(self.owners) // 16)))
        for start in range(0, len(worths), step):
            pairs = np.arange(start, min(start + step, len(worths)))
            # One coalition for every row, then the next: trees score alike hybrids faster.
            coalition, row = np.divmod(pairs, len(rows))
            present = coalitions(np.arange(coalition[0], coalition[-1] + 1))[:, self.owners]
            worths[pairs] = worth(row, present[coalition - coalition[0]])
            self.progress(len(pairs) / count)
        by_row = np.ascontiguousarray(np.moveaxis(worths.reshape(count, len(rows), -1), 0, 2))
        return self.loss(by_row, rows.index) if self.loss else by_row

    def require_affordable(self, n_coalitions: int, remedy: str) -> None:
        """Refuse, before starting, work that would not finish."""
        if (count := len(self.rows) * n_coalitions * len(self.background)) > MAX_EVALUATIONS:
            raise ValueError(
                f"This needs {count:,} model evaluations ({len(self.rows):,} rows x "
                f"{n_coalitions:,} coalitions x {len(self.background):,} background rows), and the "
                f"limit is {MAX_EVALUATIONS:,}. Use {remedy}, fewer rows or a smaller background."
            )


def pose(
    model: Any,
    rows: Any,
    background: Any,
    scale: str | None,
    target: Any,
    groups: Groups | None,
    masking: str,
    y: Any = None,
    n_jobs: int | None = None,
) -> Problem:
    """Validate the arguments that ``explain`` and its relatives share."""
    if masking not in MASKINGS:
        raise ValueError(f"masking must be one of {list(MASKINGS)}, not {masking!r}.")
    if (scale == "loss") != (y is not None):
        raise ValueError("scale='loss' and y, the outcomes, go together. Pass both or neither.")
    require_fitted_on_tables(model)
    first = take_apart(model)[0]
    trained_on = training_columns(model) or training_columns(first)
    own, others, given_order, named = align(rows, background, trained_on)
    container = containers.container_of(rows, background, named)

    if trained_on is None and hasattr(model, "predict") and not hasattr(model, "params"):
        if list(own) != given_order:
            raise ValueError(
                "The rows and the background order their columns differently, and the model "
                "was fitted without column names. Put both in the training order."
            )
        if (expected := getattr(first, "n_features_in_", 0)) not in (0, own.shape[1]):
            raise ValueError(
                f"The model was fitted on {expected} columns, but the rows have "
                f"{own.shape[1]}. Pass the same columns."
            )
        # scikit-learn warns when a model that was fitted on an array is shown names.
        if named and all(isinstance(name, str) for name in own) and expected and is_stock(first):
            container = containers.as_array

    output = choose_output(model, scale, target if y is None else EVERY, container, others.head(1))
    output, loss = (output, None) if y is None else loss_of(output, target, y, rows, len(own))
    players, owners = assign_players(given_order, list(own), groups)
    outputs = output(others)
    return Problem(
        model, output, own, others, outputs, given_order, players, owners, masking, loss, n_jobs
    )
