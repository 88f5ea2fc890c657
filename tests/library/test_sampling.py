"""The two samplers, on games whose exact values are known in closed form."""

import joblib
import numpy as np
import pytest
import shap
from sklearn.ensemble import HistGradientBoostingRegressor

from lib import explain

methods = pytest.mark.parametrize("method", ["permutation", "kernel"])


def products(n_players, seed):
    """A sum of products of up to five features. At ones against zeros, each is shared equally."""
    rng = np.random.default_rng(seed)
    terms = [
        (rng.normal(), rng.choice(n_players, rng.integers(1, 6), replace=False))
        for _ in range(4 * n_players)
    ]
    exact = np.zeros(n_players)
    for size, members in terms:
        exact[members] += size / len(members)
    return lambda X: sum(size * X[:, members].prod(axis=1) for size, members in terms), exact


def sample(model, n_players, **options):
    return explain(model, np.ones(n_players), np.zeros(n_players), **options)


def test_an_order_that_is_drawn_again_counts_again():
    # In ABC, a pair of orders gives 0 to whoever is in the middle, and a half to the others.
    estimates = [
        sample(lambda X: X.prod(axis=1), 3, method="permutation", budget=200, seed=seed)
        for seed in range(400)
    ]
    values, errors = (
        np.vstack([getattr(e, part) for e in estimates]) for part in ("values", "errors")
    )
    np.testing.assert_allclose(values.mean(axis=0), 1 / 3, atol=0.005)
    np.testing.assert_allclose(errors.mean(axis=0), values.std(axis=0), rtol=0.12)


@methods
@pytest.mark.parametrize(("n_players", "budget"), [(10, 300), (14, None), (40, 1000)])
def test_95_percent_intervals_cover_93_to_97_percent(method, n_players, budget):
    covered = []
    for seed in range(3000 // n_players):
        model, exact = products(n_players, seed)
        e = sample(model, n_players, method=method, budget=budget, seed=seed)
        covered += list(np.abs(e.values.iloc[0] - exact) <= 1.96 * e.errors.iloc[0] + 1e-12)
    assert 0.93 <= np.mean(covered) <= 0.97


@methods
@pytest.mark.parametrize("budget", [200, 1000])
def test_error_is_no_worse_than_shaps_at_the_same_budget(method, budget):
    ours, theirs, zeros, ones = [], [], np.zeros((1, 12)), np.ones((1, 12))
    for seed in range(60):
        model, exact = products(12, seed)
        ours.append(
            sample(model, 12, method=method, budget=budget, seed=seed).values.iloc[0] - exact
        )
        np.random.seed(seed)
        if method == "kernel":
            found = shap.KernelExplainer(model, zeros).shap_values(
                ones, nsamples=budget, l1_reg=False, silent=True
            )
        else:
            found = shap.PermutationExplainer(model, zeros, seed=seed)(
                ones, max_evals=budget
            ).values
        theirs.append(found[0] - exact)
    assert np.mean(np.square(ours)) <= np.mean(np.square(theirs))


@methods
@pytest.mark.parametrize(
    ("n_players", "budget"), [(5, 22), (6, 63), (7, 100), (30, 122), (30, 999)]
)
def test_stays_in_budget_adds_up_and_repeats(method, n_players, budget):
    model, _ = products(n_players, 0)
    sizes = []
    e = sample(lambda X: sizes.append(len(X)) or model(X), n_players, method=method, budget=budget)
    assert sum(sizes) <= budget + 2  # the row and the background are also scored by themselves
    assert e.values.iloc[0].sum() == pytest.approx(e.predictions.item() - e.base_value, abs=1e-10)
    assert np.isfinite(e.errors).all(axis=None)
    assert e.values.equals(sample(model, n_players, method=method, budget=budget).values)


@methods
def test_no_feature_is_dropped_and_pairs_are_exact(method):
    slopes = np.arange(1, 41) / 100
    e = sample(lambda X: X @ slopes + X[:, 0] * X[:, 1], 40, method=method)
    np.testing.assert_allclose(e.values.iloc[0], slopes + 0.5 * (np.arange(40) < 2), atol=1e-10)


@pytest.mark.parametrize(
    ("n_players", "budget", "method"),
    [
        (14, None, "enumerate"),
        (14, 500, "stratified"),
        (30, None, "stratified"),
        (120, None, "stratified"),
    ],
)
def test_auto_samples_only_when_it_must(n_players, budget, method):
    e = sample(lambda X: X.sum(axis=1), n_players, budget=budget)
    assert (e.method, e.errors is None) == (method, method == "enumerate")
    assert ("exact" in repr(e)) == (method == "enumerate")


@pytest.mark.parametrize(("n_players", "method"), [(30, "kernel"), (120, "permutation")])
def test_auto_shares_coalitions_where_it_cannot_stratify(n_players, method):
    assert sample(lambda X: X.sum(axis=1), n_players, scale="loss", y=[3]).method == method


@pytest.mark.parametrize("method", ["tree", "enumerate", "kernel"])
@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_workers_give_the_same_values(method, backend):
    from contextlib import ExitStack

    from dask.distributed import Client

    X = np.random.default_rng(0).normal(size=(99, 6))
    model = HistGradientBoostingRegressor(max_iter=5).fit(X, X[:, :3].prod(axis=1))
    alone = explain(model, X[:9], X, method=method, budget=40)
    with ExitStack() as stack:
        if backend == "dask":
            stack.enter_context(
                Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
            )
        stack.enter_context(joblib.parallel_config(backend=backend))
        spread = explain(model, X[:9], X, method=method, budget=40, n_jobs=2)
    np.testing.assert_allclose(spread.values, alone.values, atol=1e-13)


def test_progress_shows_only_for_long_work(capsys, monkeypatch):
    sample(lambda X: X.sum(axis=1), 5)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("lib.tabular.blocks.SECONDS_BEFORE_PROGRESS", 0)
    sample(lambda X: X.sum(axis=1), 5)
    assert "Explaining" in capsys.readouterr().err
