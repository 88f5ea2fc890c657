"""Trace each column that a Pipeline's last step sees back to the raw column it came from.

Where every step treats its columns one at a time, masking a raw column is the same as masking
all its encoded columns together. The fast methods can then work on the last step alone.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Sources = NDArray[np.int64]

ONE_TO_ONE = {
    "Binarizer",
    "MaxAbsScaler",
    "MinMaxScaler",
    "OrdinalEncoder",
    "PowerTransformer",
    "QuantileTransformer",
    "RobustScaler",
    "StandardScaler",
}


class UnsupportedModel(ValueError):
    """A fast method cannot read this model. The message says why."""


def split(model: Any, n_columns: int) -> tuple[Callable[[Any], Any], Any, Sources]:
    """Return the preprocessing, the last step, and the raw column behind each encoded one."""
    steps = []
    while is_sklearn(model := _inner(model), "Pipeline"):
        steps += [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
        model = model.steps[-1][1]

    def preprocess(data: Any) -> Any:
        for step in steps:
            data = step.transform(data)
        return data

    return preprocess, model, _through(steps, np.arange(n_columns))


def is_sklearn(model: Any, *names: str) -> bool:
    """Test for one of scikit-learn's own classes. A subclass may behave in any way."""
    return type(model).__name__ in names and type(model).__module__.startswith("sklearn.")


def as_floats(data: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """Convert what a numeric model accepts to a dense array, with NaN for gaps."""
    if isinstance(data, pd.DataFrame):
        return data.to_numpy(dtype, na_value=np.nan)
    return np.asarray(data.toarray() if hasattr(data, "toarray") else data, dtype)


def _inner(model: Any) -> Any:
    """Look inside the wrappers that hand on a model's scores unchanged."""
    if is_sklearn(model, "FrozenEstimator"):
        return _inner(model.estimator)
    if is_sklearn(model, "FixedThresholdClassifier", "TunedThresholdClassifierCV"):
        return _inner(getattr(model, "estimator_", model.estimator))
    return _inner(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def _through(steps: list[Any], sources: Sources) -> Sources:
    for step in steps:
        sources = sources[_sources(step, len(sources))]
    return sources


def _sources(step: Any, n_columns: int) -> Sources:
    step, columns = _inner(step), np.arange(n_columns)
    cell_by_cell = is_sklearn(step, "FunctionTransformer") and (
        step.func is None or (isinstance(step.func, np.ufunc) and not step.kw_args)
    )
    if step in (None, "passthrough") or cell_by_cell or is_sklearn(step, *ONE_TO_ONE):
        return columns
    if type(step).__module__.startswith("sklearn.feature_selection"):
        return columns[step.get_support()]
    if is_sklearn(step, "TargetEncoder", "SplineTransformer"):  # as many for each column
        return np.repeat(columns, len(step.get_feature_names_out()) // n_columns)
    if is_sklearn(step, "KBinsDiscretizer"):
        return np.repeat(columns, 1 if step.encode == "ordinal" else step.n_bins_)
    if is_sklearn(step, "Pipeline"):
        return _through([inner for _, inner in step.steps], columns)
    if is_sklearn(step, "OneHotEncoder"):
        return np.repeat(columns, step._n_features_outs)
    if is_sklearn(step, "SimpleImputer"):
        kept = columns[step.keep_empty_features | pd.notna(step.statistics_)]
        return np.concatenate([kept, step.indicator_.features_]) if step.add_indicator else kept
    if is_sklearn(step, "ColumnTransformer"):
        inputs = step._transformer_to_input_indices
        used = [(name, part) for name, part, _ in step.transformers_ if part != "drop"]
        parts = [_through([part], np.array(inputs[name])) for name, part in used if inputs[name]]
        return np.concatenate(parts)
    raise UnsupportedModel(f"the step {type(step).__name__} may mix its columns")
