"""Choose the one number of a model that is explained: which class or output, on which scale."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lib.games import Floats
from lib.outputs import Output


def library_of(model: Any) -> str:
    """Name the library that a model comes from, without importing any."""
    packages = [kind.__module__.partition(".")[0] for kind in type(model).__mro__]
    return next((name for name in ("xgboost", "lightgbm", "sklearn") if name in packages), "")


def unwrap(model: Any) -> Any:
    """Check that a model is fitted, and look inside a finished hyperparameter search."""
    if hasattr(model, "fit") and hasattr(model, "__sklearn_tags__"):
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(model, msg="This %(name)s is not fitted. Call its fit method first.")
    return getattr(model, "best_estimator_", model)


def final_step(model: Any) -> Any:
    """Return the estimator at the end of a Pipeline, or the model itself."""
    return final_step(model.steps[-1][1]) if hasattr(model, "steps") else model


def training_columns(model: Any) -> list[str] | None:
    """Return the column names that a model was fitted on, if it kept any."""
    library = library_of(model)
    if library == "lightgbm":
        names = getattr(model, "booster_", model).feature_name()
    elif library == "xgboost" and not hasattr(model, "fit"):
        names = model.feature_names
    else:
        names = getattr(model, "feature_names_in_", None)
    if names is None or list(names) == [f"Column_{j}" for j in range(len(names))]:
        return None  # LightGBM makes these up for arrays
    return [str(name) for name in names]


def choose_output(model: Any, scale: str | None, target: Any, takes_arrays: bool) -> Output:
    """Apply the rules for ``scale`` and ``target`` that ``explain`` documents."""
    if scale not in (None, "raw", "probability"):
        raise ValueError(f"scale must be None, 'raw' or 'probability', not {scale!r}.")
    classes, margin = _classes(model), _margin(model)
    if classes is None:
        if scale == "probability":
            raise ValueError(
                "scale='probability' needs a fitted classifier. A regressor or a function "
                "is explained on the scale that it returns, so leave scale out."
            )
        if scale == "raw" and margin:
            return Output(margin, "margin", target, None, takes_arrays)
        return Output(_prediction(model), "prediction", target, None, takes_arrays)

    if target is None and len(classes) == 2:
        target = classes[1]
    if target not in classes:
        unknown = "" if target is None else f"The model has no class {target!r}. "
        raise ValueError(f"{unknown}Choose a class with target=: {classes}.")
    if margin and scale != "probability":
        return Output(margin, "margin", target, classes, takes_arrays)
    if scale == "raw":
        raise ValueError(f"{type(model).__name__} has no margin. Use scale='probability'.")
    if (probability := _probability(model)) is None:
        raise ValueError(
            f"{type(model).__name__} gives no probabilities. Use scale='raw' if it has a "
            "margin, or pass a function that returns the score you mean."
        )
    return Output(probability, "probability", target, classes, takes_arrays)


def scale_name(model: Any, output: Output, frame: pd.DataFrame, margins: Floats) -> str:
    """Name the scale. A margin is called log-odds only if the model's probabilities agree."""
    binary = output.classes is not None and len(output.classes) == 2
    if output.kind != "margin" or not binary or (probability := _probability(model)) is None:
        return output.kind
    closest = np.argsort(np.abs(margins))[:16]  # far from zero, all links look alike
    of_target = Output(
        probability, "probability", output.target, output.classes, output.takes_arrays
    )
    logistic = (1 + np.tanh(margins[closest] / 2)) / 2
    agrees = np.allclose(of_target(frame.iloc[closest]), logistic, rtol=0, atol=3e-7)
    return "log-odds" if agrees and abs(margins[closest[0]]) < 14 else "margin"


def _is_booster(model: Any) -> bool:
    return library_of(model) in ("xgboost", "lightgbm") and not hasattr(model, "fit")


def _classes(model: Any) -> list[Any] | None:
    if not _is_booster(model):
        classes = getattr(model, "classes_", None)
        if isinstance(classes, list) and np.ndim(classes[0]):
            raise ValueError(
                "This classifier predicts several labels at once. Pass a function that "
                "returns one of them, like lambda X: model.predict_proba(X)[0][:, 1]."
            )
        return None if classes is None else np.asarray(classes).tolist()
    if library_of(model) == "xgboost":
        learner = json.loads(model.save_config())["learner"]
        objective, counts = learner["objective"]["name"], learner["learner_model_param"]
        if int(counts["num_target"]) > 1:
            return None
        n_classes = int(counts["num_class"])
    else:
        header = model.model_to_string(num_iteration=1)
        objective = header.partition("\nobjective=")[2].partition("\n")[0]
        n_classes = model.num_model_per_iteration()
    return list(range(max(2, n_classes))) if objective.startswith(("binary", "multi")) else None


def _margin(model: Any) -> Callable[[Any], Any] | None:
    last = final_step(model)
    if library_of(last) == "xgboost":
        return partial(_prediction(model), output_margin=True)
    if library_of(last) == "lightgbm":
        return partial(model.predict, raw_score=True)
    if getattr(last, "decision_function_shape", "") == "ovo" and len(last.classes_) > 2:
        return None  # one score per pair of classes, and none per class
    if hasattr(model, "decision_function"):
        return model.decision_function
    loss = getattr(last, "_loss", getattr(last, "_base_loss", None))
    if type(getattr(loss, "link", None)).__name__ == "LogLink":
        return lambda data: np.log(model.predict(data))
    return None


def _prediction(model: Any) -> Callable[..., Any]:
    if _is_booster(model) and library_of(model) == "xgboost":
        from xgboost import DMatrix

        def predict(data: Any, **options: Any) -> Any:
            return model.predict(DMatrix(data, enable_categorical=True), **options)

        return predict
    function = getattr(model, "predict", model)
    if not callable(function):
        raise TypeError(
            f"The model must be a fitted estimator or a function, not {type(model).__name__}. "
            "The order of arguments is model, rows, background."
        )
    return function


def _probability(model: Any) -> Callable[[Any], Any] | None:
    if not _is_booster(model):
        return getattr(model, "predict_proba", None)
    if library_of(model) == "xgboost":
        objective = json.loads(model.save_config())["learner"]["objective"]["name"]
        if objective not in ("binary:logistic", "multi:softprob"):
            return None

    def both_classes(data: Any) -> Any:
        chances = np.asarray(_prediction(model)(data), dtype=float)
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances

    return both_classes
