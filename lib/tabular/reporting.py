"""Check that values add up, and put names to them."""

from functools import partial

import numpy as np
import pandas as pd

from lib.games.estimators import Solution
from lib.models.outputs import Output, require_repeatable
from lib.models.scales import scale_name
from lib.results.explanation import Explanation
from lib.tabular.problem import Problem


def labelled(
    problem: Problem, method: str, solution: Solution, background_name: str, output_name: str | None
) -> list[Explanation]:
    """Return an explanation for each target, from values of shape (rows, targets, players)."""
    rows, (empty, full), (values, errors) = problem.rows, problem.ends, solution
    outputs = problem.background_outputs
    if method not in ("linear", "tree"):  # those have checked themselves more closely
        require_repeatable(empty + values.sum(axis=2) - full, np.append(full, outputs))
    scale = scale_name(problem.model, problem.output, problem.background, outputs)
    if problem.loss:
        scale = "squared error" if problem.output.classes is None else "log loss"
    framed = partial(pd.DataFrame, index=rows.index, columns=problem.players, copy=False)
    return [
        Explanation(
            values=framed(values[:, k]),
            base_value=pd.Series(empty[:, 0], rows.index) if problem.loss else float(empty[0, k]),
            predictions=pd.Series(full[:, k], index=rows.index, name="prediction"),
            errors=None if errors is None else framed(errors[:, k]),
            method=method,
            rows=rows[problem.given_order],
            output=_describe(output, scale, output_name),
            scale=scale,
            background_name=background_name,
            background_size=len(problem.background),
            masking=problem.masking,
        )
        for k, output in enumerate(problem.output.each()[: values.shape[1]])
    ]


def _describe(output: Output, scale: str, name: str | None) -> str:
    [target] = output.targets
    if scale in ("log loss", "inlier score"):
        return f"{scale} for {name}" if name else scale
    if output.classes is not None:
        name = name or (target if isinstance(target, str) else f"class {target}")
    name = name or ("model output" if target is None else f"model output {target}")
    return {"prediction": name, "margin": f"margin for {name}"}.get(scale, f"{scale} of {name}")
