"""Work through many rows a block at a time, on one core or several."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lib.estimators import Estimate

SECONDS_BEFORE_PROGRESS = 2


def over_rows(
    solve: Callable[[pd.DataFrame, Any], Estimate],
    rows: pd.DataFrame,
    n_players: int,
    block: int,
    n_jobs: int | None,
) -> Estimate:
    """Solve block by block, with a progress bar if it takes more than a moment."""
    from joblib import Parallel, delayed, effective_n_jobs
    from tqdm import tqdm

    workers = effective_n_jobs(n_jobs)
    block = min(block, -(-len(rows) // workers))
    parts = [slice(start, start + block) for start in range(0, len(rows), block)]
    values, errors = np.empty((len(rows), n_players)), None
    layout = "Explaining {percentage:3.0f}% |{bar}| {elapsed}, {remaining} to go"
    with tqdm(
        total=len(rows) * (1 + 1e-9), delay=SECONDS_BEFORE_PROGRESS, leave=False, bar_format=layout
    ) as bar:
        shared_bar = bar if workers == 1 else None
        tasks = (delayed(solve)(rows.iloc[part], shared_bar) for part in parts)
        results = Parallel(n_jobs=n_jobs, return_as="generator")(tasks)
        for part, (part_values, part_errors) in zip(parts, results, strict=True):
            values[part] = part_values
            if part_errors is not None:
                errors = np.empty_like(values) if errors is None else errors
                errors[part] = part_errors
            bar.update(max(0, min(part.stop, len(rows)) - bar.n))
    return values, errors
