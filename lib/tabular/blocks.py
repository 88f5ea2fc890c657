"""Work through many rows a block at a time, on one core or several."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lib.games.estimators import Solution
from lib.tabular.problem import Problem

SECONDS_BEFORE_PROGRESS = 2
BAR = "Explaining {percentage:3.0f}% |{bar}| {elapsed}, {remaining} to go"


def over_rows(solve: Callable[[Problem], Solution], problem: Problem, size: int) -> Solution:
    """Solve blocks of rows, indexed by position, with a progress bar if it takes a while."""
    from joblib import Parallel, delayed, effective_n_jobs
    from tqdm import tqdm

    rows, workers = problem.rows.reset_index(drop=True), effective_n_jobs(problem.n_jobs)
    size = max(1, min(size, -(-len(rows) // workers)))
    parts = [slice(start, start + size) for start in range(0, len(rows), size)]
    total = len(rows) * (1 + 1e-9)
    with tqdm(total=total, delay=SECONDS_BEFORE_PROGRESS, leave=False, bar_format=BAR) as bar:
        watched = replace(problem, progress=bar.update) if workers == 1 else problem
        tasks = (delayed(solve)(replace(watched, rows=rows.iloc[part])) for part in parts)
        results = Parallel(n_jobs=problem.n_jobs, return_as="generator")(tasks)
        for part, (part_values, part_errors) in zip(parts, results, strict=True):
            if part.start == 0:
                values = np.empty((len(rows), *part_values.shape[1:]))
                errors = None if part_errors is None else np.empty_like(values)
            values[part] = part_values
            if errors is not None:
                errors[part] = part_errors
            bar.update(max(0, min(part.stop, len(rows)) - bar.n))
    return values, errors
