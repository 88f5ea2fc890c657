"""Call a model in batches, and check that it returns one finite, repeatable number per row."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats

BATCH_CELLS = 2**22


@dataclass(frozen=True)
class Output:
    """A model reduced to a function from a table to one number per row."""

    predict: Callable[[Any], Any]
    kind: str  # "prediction", "margin" or "probability"
    target: Hashable | None
    classes: list[Any] | None
    takes_arrays: bool

    def __call__(self, frame: pd.DataFrame) -> Floats:
        """Evaluate in batches, on copies, so that a careless model cannot change the data."""
        step = batch_rows(frame.shape[1])
        starts = range(0, len(frame), step)
        return np.concatenate([self.consume(frame.iloc[i : i + step].copy()) for i in starts])

    def consume(self, frame: pd.DataFrame) -> Floats:
        """Evaluate on a table that nobody needs afterwards."""
        data = frame
        if self.takes_arrays:
            data = frame.to_numpy()
            data.flags.writeable = True
        result = self.predict(data)
        try:
            result = np.asarray(result, dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(
                "The model must return one number per row. For a classifier, pass the "
                "estimator itself rather than its predict method."
            ) from error
        if result.ndim not in (1, 2) or len(result) != len(frame):
            raise ValueError(
                f"The model returned shape {result.shape} for {len(frame)} rows. "
                "It must take a table and return one output per row."
            )
        result = result.reshape(len(frame), -1)
        column, sign = self.locate(result.shape[1])
        if len(bad := np.flatnonzero(~np.isfinite(result[:, column]))):
            raise ValueError(
                f"The model returned {result[bad[0], column]} for {frame.iloc[bad[0]].to_dict()}. "
                "It must be finite on the rows, the background and every mixture of the two."
            )
        return sign * result[:, column]

    def locate(self, n_outputs: int) -> tuple[int, float]:
        """Return which of the model's outputs holds the target, and with which sign."""
        if self.classes is None:
            if self.target is None and n_outputs == 1:
                return 0, 1.0
            choices: list[Any] = list(range(n_outputs))
            if self.target not in choices:
                raise ValueError(f"Choose one of the model's outputs with target=: {choices}.")
            return choices.index(self.target), 1.0
        position = self.classes.index(self.target)
        if n_outputs == 1 and len(self.classes) == 2:
            return 0, 1.0 if position else -1.0  # one margin, in favour of the second class
        if n_outputs != len(self.classes):
            raise ValueError(
                f"The model gives {n_outputs} scores for {len(self.classes)} classes. "
                "Use scale='probability', or pass a function that returns the score you mean."
            )
        return position, 1.0


def batch_rows(n_columns: int) -> int:
    """Return how many rows to hand a model at once: enough to amortise a call, and no more."""
    return max(1, min(2**15, BATCH_CELLS // n_columns))


def require_repeatable(gaps: Floats, outputs: Floats) -> None:
    """Refuse a model whose outputs for the same rows, asked for twice, differ by these gaps."""
    round_off = 1e-3 * np.ptp(outputs) + 1e-5 * np.abs(outputs).max() + 1e-12  # even in float32
    if (gap := np.abs(gaps).max()) > round_off:
        raise ValueError(
            f"The model gave different outputs for the same rows (by {gap:.2g}), so it has no "
            "Shapley values. A row's output must depend on that row alone: turn off anything "
            "random, and fit steps such as scaling or get_dummies once, outside the model's call."
        )
