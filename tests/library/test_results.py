"""What people do next with an explanation: take parts, compare cohorts, hand it to shap, print."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import shap

from lib import explain, explain_pairs, plots, table

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "a": RNG.normal(size=30),
        "b": RNG.normal(size=30),
        "owns": RNG.choice(["yes", "no", None], 30),
    },
    index=RNG.permutation(30),
)


def model(X):
    return X.a * X.b + 2 * (X.owns == "yes")


E = explain(model, X, X)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def words(ax):
    return " ".join(" ".join(text.get_text() for text in ax.texts).split())


@pytest.mark.parametrize(
    ("take", "rows"),
    [
        (lambda e: e[X.a > 0], X[X.a > 0]),
        (lambda e: e[(X.a > 0).sort_index()], X[X.a > 0]),
        (lambda e: e[(X.a > 0).to_numpy()], X[X.a > 0]),
        (lambda e: e[4], X.iloc[[4]]),
        (lambda e: e[-3:], X[-3:]),
        (lambda e: e[[5, 2]], X.iloc[[5, 2]]),
        (lambda e: e.loc[4], X.loc[[4]]),
        (lambda e: e.loc[[5, 2]], X.loc[[5, 2]]),
    ],
)
@pytest.mark.parametrize("options", [{"method": "permutation"}, {"scale": "loss", "y": X.a}])
def test_a_part_is_the_explanation_of_those_rows(take, rows, options):
    part, direct = take(explain(model, X, X, **options)), explain(model, rows, X, **options)
    assert len(part) == len(rows) and repr(part) == repr(direct)
    pd.testing.assert_frame_equal(part.rows, rows)
    for name in ("values", "predictions", "base_value", "errors"):
        if getattr(direct, name) is not None:
            np.testing.assert_allclose(getattr(part, name), getattr(direct, name), atol=1e-12)
    assert plots.waterfall(part).patches


def test_an_empty_part_is_refused():
    with pytest.raises(ValueError, match="no rows"):
        E[X.a > 99]


def test_a_plot_of_one_row_names_it():
    assert f"Row labelled {X.index[7]}:" in words(plots.waterfall(E, 7))
    assert "Row labelled 7:" in words(plots.waterfall(E.loc[7]))
    assert f"Row labelled {X.index[7]}:" in words(plots.pairs(explain_pairs(model, X, X), 7))


def test_cohorts_stand_side_by_side():
    cohorts = {"high": X.a > 0, "low": X.a <= 0}
    ax = plots.bar({name: E[mask] for name, mask in cohorts.items()})
    order = [label.get_text() for label in ax.get_yticklabels()]
    for bars, mask in zip(ax.containers, cohorts.values(), strict=True):
        np.testing.assert_allclose(bars.datavalues, E.values[mask][order].abs().mean())


def test_the_grid_of_pairs_shows_whole_interactions():
    ax = plots.pairs(explain_pairs(lambda X: X[:, 0] * X[:, 1], [3, 5], [1, 1]), 0)
    assert [text.get_text() for text in ax.texts[:3]] == ["+2.00", "+8.00", "+4.00"]


@pytest.mark.parametrize(
    "stem", ["balance_{}_average_amount_per_customer", "x" * 40 + "{}" + "y" * 40]
)
def test_long_names_stay_distinct(stem):
    wide = X[["a", "b"]].set_axis([stem.format(2023), stem.format(2024)], axis=1)
    e = explain(lambda X: X @ [9, 1], wide, wide)
    for draw in (plots.bar, plots.beeswarm, plots.waterfall):
        labels = sorted(label.get_text() for label in draw(e).get_yticklabels())
        assert "2023" in labels[0] and "2024" in labels[1]


def test_rare_categories_with_large_effects_are_kept():
    areas = pd.DataFrame({"area": [*"abcdefghijklmnopqrstuvwx" * 5, "y", "z"]})
    e = explain(lambda X: 9 * (X.area == "y") - 9 * (X.area == "z"), areas, areas)
    assert {"y", "z"} < {
        label.get_text() for label in plots.dependence(e, "area").get_xticklabels()
    }
    assert len(plots.dependence(e, "area", max_categories=None).get_xticklabels()) == 26


def test_two_words_have_a_direction_and_gaps_have_a_key():
    ax = plots.beeswarm(E)
    assert ax.get_yticklabels()[0].get_text() == "owns\n(high: yes)"
    shades = np.ma.filled(ax.collections[0].get_array(), np.nan)
    np.testing.assert_array_equal(shades, X.owns.map({"no": 0, "yes": 1}))
    assert "missing" in ax.get_legend().get_texts()[0].get_text()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("groups", [None, {"ab": ["a", "b"]}])
def test_shap_draws_its_own_plots(groups):
    e = explain(model, X, X, groups=groups)
    theirs = e.to_shap()
    np.testing.assert_allclose(theirs.base_values + theirs.values.sum(axis=1), model(X))
    ax = shap.plots.bar(theirs, show=False)
    np.testing.assert_allclose([bar.get_width() for bar in ax.patches], e.importance)
    for draw, part in [
        (shap.plots.waterfall, theirs[0]),
        (shap.plots.beeswarm, theirs),
        (shap.plots.scatter, theirs[:, "owns"]),
        (shap.plots.heatmap, theirs),
    ]:
        plt.close("all")
        draw(part, show=False)
        plt.gcf().canvas.draw()
        assert any(ax.has_data() for ax in plt.gcf().axes)
    np.testing.assert_array_equal(e.values, explain(model, X, X, groups=groups).values)


def test_a_table_prints_the_number():
    values = [5e9, 2e11, 2e15, 123456789012.34, -np.inf, np.inf]
    expected = [f"{value:,.2f}".replace("-", "\N{MINUS SIGN}") for value in values]
    assert table(pd.Series(values), ",.2f")[0].tolist() == expected
    drawn = RNG.normal(size=2000) * 10.0 ** RNG.integers(-3, 17, 2000)
    assert table(pd.Series(abs(drawn)), ".3f")[0].tolist() == [f"{v:.3f}" for v in abs(drawn)]


@pytest.mark.parametrize(
    "cohorts",
    [
        {},
        dict.fromkeys("abcdef", E),
        {"all": E, "grouped": explain(model, X, X, groups={"both": ["a", "b"]})},
        {"output": E, "loss": explain(model, X, X, scale="loss", y=X.a)},
    ],
)
def test_cohorts_that_one_plot_cannot_hold_are_refused(cohorts):
    with pytest.raises(ValueError, match=r"[Cc]ohorts"):
        plots.bar(cohorts)
