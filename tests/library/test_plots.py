"""Plots show the right numbers, survive awkward data, and leave everything else alone."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from lib import compare_backgrounds, diagrams, examples, explain, model_game, plots

pytestmark = pytest.mark.filterwarnings("error")
RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def study(X, model=lambda X: X.sum(axis=1), **options):
    backgrounds = {"_the $first$ few": X[:5], r"$\nonsense{$ <b>": X[5:9]}
    return compare_backgrounds(model, X, backgrounds, **options)


def first(comparison):
    return next(iter(comparison.explanations.values()))


def wide(n_rows, n_columns):
    X = pd.DataFrame(RNG.normal(size=(n_rows, n_columns))).add_prefix("f")
    return study(X, LinearRegression().fit(X, X.sum(axis=1)))


NUMBERS = pd.DataFrame(RNG.normal(size=(30, 3)), columns=["a", "b", "c"])
MIXED = pd.DataFrame(
    {
        r"cost in $\bad{$": pd.Categorical(RNG.choice(["$a^$", "<b>", None], 30)),
        "a very long name " * 6: pd.array(RNG.choice([1, 2, None], 30), dtype="Int64"),
        "when": pd.date_range("2024", periods=30, tz="UTC"),
        "who": [f"person {k}" for k in range(30)],
        "flag": RNG.random(30) < 0.5,
    }
)
AWKWARD = {
    "tiny": lambda: study(NUMBERS * 1e-9),
    "huge": lambda: study(NUMBERS * 1e12),
    "all zero": lambda: study(NUMBERS * 0),
    "gaps": lambda: study(NUMBERS.mask(NUMBERS > 1)),
    "mixed": lambda: study(MIXED, lambda X: X.isna().sum(axis=1) + X["flag"], output_name="$^$"),
    "estimated": lambda: study(NUMBERS, lambda X: X.prod(axis=1), method="permutation"),
    "200 features": lambda: wide(30, 200),
    "100,000 rows": lambda: wide(100_000, 3),
}
PLOTS = {
    "waterfall": lambda c, **ax: plots.waterfall(first(c), 7, **ax),
    "bar": lambda c, **ax: plots.bar(first(c), **ax),
    "beeswarm": lambda c, **ax: plots.beeswarm(first(c), **ax),
    "dependence": lambda c, **ax: plots.dependence(
        first(c), first(c).rows.columns[1], color=first(c).rows.columns[0], **ax
    ),
    "backgrounds": lambda c, **ax: plots.backgrounds(c, 7, **ax),
}


def texts(ax):
    return [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("data", AWKWARD)
def test_every_plot_draws_within_its_figure_and_changes_nothing(data):
    comparison = AWKWARD[data]()
    e = first(comparison)
    before, settings = (e.values.copy(), e.rows.copy()), dict(plt.rcParams)
    for draw in PLOTS.values():
        ax = draw(comparison)
        ax.figure.canvas.draw()
        drawn, page = ax.figure.get_tightbbox(), ax.figure.bbox_inches.padded(0.03)
        assert page.contains(*drawn.min) and page.contains(*drawn.max)
        assert "compared with" in " ".join(" ".join(texts(ax)).split())
        assert len(ax.get_yticklabels()) <= 12
    assert e.values.equals(before[0]) and e.rows.equals(before[1])
    assert dict(plt.rcParams) == settings


@pytest.mark.parametrize("name", PLOTS)
def test_plots_use_the_axes_they_are_given(name):
    _, ax = plt.subplots()
    assert PLOTS[name](study(NUMBERS), ax=ax) is ax
    assert len(plt.get_fignums()) == 1


def test_categories_in_a_dependence_plot_neither_hide_nor_crowd_each_other():
    X = pd.DataFrame({"area": [f"R{k % 25}" for k in range(100)], "kind": [*"ab"] * 50})
    ax = plots.dependence(explain(lambda X: X["kind"] == "a", X, X), "area", color="kind")
    key = [handle.get_facecolor()[0, :3] for handle in ax.get_legend().legend_handles]
    np.testing.assert_array_equal(ax.collections[0].get_facecolors()[:, :3], key * 50)
    assert ax.get_xticklabels()[0].get_rotation() > 0


def test_dependence_takes_any_column_against_any_other():
    e = first(AWKWARD["mixed"]())
    for feature, colour in zip(MIXED, np.roll(MIXED.columns, 2), strict=True):
        ax = plots.dependence(e, feature, color=colour)
        ax.figure.canvas.draw()
        dots = [y for scatter in ax.collections for y in scatter.get_offsets()[:, 1]]
        crosses = [y for line in ax.lines[1:] for y in line.get_ydata()]
        assert sorted(dots + crosses) == sorted(e.values[feature])


@pytest.mark.parametrize("unit", [1, 1e-9])
def test_waterfall_climbs_from_base_value_to_prediction(unit):
    e = explain(lambda X: unit * (10 + X.sum(axis=1)), [1, -3, 2], [0, 0, 0])
    ax = plots.waterfall(e)
    bars = np.array([patch.get_xy()[[0, 2], 0] for patch in ax.patches]) / unit
    np.testing.assert_allclose(bars, [[13, 10], [11, 13], [10, 11]])
    assert np.ptp(ax.get_xlim()) < 6 * unit
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        "x1 = \N{MINUS SIGN}3",
        "x2 = 2",
        "x0 = 1",
    ]


def test_a_small_value_is_not_labelled_zero():
    e = explain(lambda X: X.sum(axis=1), [5, 0.004, 0], [0, 0, 0])
    assert texts(plots.waterfall(e))[:3] == ["+5.00", "+0.004", "0"]


def test_folded_features_keep_the_total():
    e = first(wide(30, 200))
    assert sum(bar.get_width() for bar in plots.bar(e).patches) == pytest.approx(e.importance.sum())
    assert plots.waterfall(e, 3).patches[0].get_xy()[2, 0] == pytest.approx(e.predictions[3])


def test_beeswarm_has_one_dot_for_each_value():
    e = first(study(NUMBERS * [1, 9, 3]))
    for name, dots in zip("bca", plots.beeswarm(e).collections, strict=True):
        np.testing.assert_array_equal(dots.get_offsets()[:, 0], e.values[name])
        assert np.corrcoef(dots.get_array(), e.rows[name])[0, 1] > 0.95


def test_a_crowded_beeswarm_leaves_out_only_hidden_dots():
    X = RNG.standard_t(5, size=(30_000, 1))
    e = explain(LinearRegression().fit(X, X[:, 0]), X, X)
    ax = plots.beeswarm(e)
    drawn = ax.transData.transform(ax.collections[0].get_offsets())[:, 0]
    wanted = ax.transData.transform(np.c_[e.values, np.zeros(len(X))])[:, 0]
    assert len(drawn) < len(X) / 2
    assert max(np.abs(drawn - pixel).min() for pixel in wanted) < 1


def test_rows_and_features_that_do_not_exist_are_named():
    e = explain(lambda X: X.sum(axis=1), NUMBERS[:3].set_axis(["p", "q", "p"]), NUMBERS)
    assert texts(plots.waterfall(e, "q")) == texts(plots.waterfall(e, 1))
    with pytest.raises(ValueError, match="2 rows have the label 'p'"):
        plots.waterfall(e, "p")
    with pytest.raises(ValueError, match="there are 3 rows"):
        plots.waterfall(e, 3)
    with pytest.raises(ValueError, match=r"Choose from \['a', 'b', 'c'\]"):
        plots.dependence(e, "z")


def test_diagrams_show_the_running_examples_numbers():
    pizza, clinic = examples.three_features(), examples.clinic()
    game = model_game(pizza.model, pizza.rows, pizza.background)
    assert texts(diagrams.lattice(game, "A"))[:5] == ["+4", "+6", "+4", "+6", "nobody\n10"]
    marked = [texts(ax)[0] for ax in diagrams.orders(game, "A").axes]
    assert marked == ["+4", "+4", "+6", "+6", "+4", "+6"]
    assert "mean 14.00" in texts(
        diagrams.hybrid_rows(clinic.model, clinic.rows, clinic.background, ["age"])
    )
