"""Plots made of bars: one row's waterfall, mean magnitudes, and one row under many backgrounds."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lib.display import style
from lib.display.plots.labels import (
    PLAIN,
    about_row,
    add_key,
    amount,
    distinct,
    finish,
    fold,
    name_rows,
    position_of,
    shorten,
    with_values,
)
from lib.games import Floats
from lib.results.comparison import Comparison
from lib.results.explanation import Explanation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def waterfall(
    explanation: Explanation, row: Hashable = 0, *, max_players: int = 10, ax: Any = None
) -> "Axes":
    """Draw one row's climb from the base value, at the bottom, to its prediction, at the top.

    Estimates get a 95% interval at the bar's tip.

    Args:
        explanation: The result of ``explain``.
        row: A position, or an index label that is not a whole number. For one that is, pass
            ``e.loc[871]`` as the explanation.
        max_players: The most bars. Smaller values are summed into the last.
        ax: The Axes to draw on. By default, a new figure's.
    """
    position = position_of(explanation, row)
    values = explanation.values.iloc[position]
    shown, rest = fold(values.abs(), max_players)
    names = with_values(explanation, position, values.index[shown])
    steps, names = _with_rest(values.to_numpy(), shown, rest, names, "{} other features")

    base, count = np.ravel(explanation[position].base_value)[0], len(steps)
    ends = base + np.cumsum(steps[::-1])[::-1]
    starts = ends - steps
    margins = np.zeros(count)
    if explanation.errors is not None:
        margins[: len(shown)] = 1.96 * explanation.errors.iloc[position, shown]
    low, high = min(base, *(ends - margins)), max(base, *(ends + margins))
    span = high - low if high - low > 1e-12 * abs(base) else abs(base) or 1.0
    largest = max(map(abs, steps))

    ax = style.axes(ax, 1.75 + 0.4 * count)
    for y, (start, end, step) in enumerate(zip(starts, ends, steps, strict=True)):
        text = amount(step, max(largest, 1e-3 * abs(base)))
        colour = style.MUTED if text == "0" else style.direction(step)
        neck = end - np.sign(step) * min(abs(step), 0.025 * span)
        ys = y + np.array([-0.32, -0.32, 0, 0.32, 0.32])
        ax.fill([start, neck, end, neck, start], ys, color=colour, linewidth=0.6)
        ax.plot([start, start], [y, y + 0.68], color=style.MUTED, linewidth=0.8, zorder=0.5)
        if margins[y]:
            ax.plot([end - margins[y], end + margins[y]], [y, y], color=style.INK, linewidth=1.2)
        _label(ax, text, max(start, end + margins[y]), y, colour)

    ax.plot([base, base], [-0.5, count], color=style.FAINT, linestyle="--", linewidth=1, zorder=0)
    ax.plot([ends[0], ends[0]], [-0.62, 0], color=style.MUTED, linewidth=0.8, zorder=0.5)
    prediction = explanation.predictions.iloc[position]
    reached = "loss" if isinstance(explanation.base_value, pd.Series) else "prediction"
    for word, x, level in ((reached, prediction, -0.9), ("base value", base, count - 0.05)):
        share = (x - low) / span
        ax.text(
            x,
            level,
            f"{word} {amount(x, span, sign='')}",
            ha="left" if share < 0.2 else "right" if share > 0.8 else "center",
            va="center",
            fontsize=10,
            fontweight="bold",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
            **PLAIN,
        )
    name_rows(ax, names)
    ax.set_ylim(count + 0.4, -1.25)
    # Room for the labels, asked for as data so that panels which share an axis all fit.
    ax.update_datalim([(low, 0), (low + 1.25 * span, 0)])
    ax.autoscale_view(scaley=False)
    ax.locator_params(axis="x", nbins=4)
    return finish(ax, explanation.output, about_row(explanation, position, explanation.question))


def bar(
    explanation: Explanation | Mapping[str, Explanation], *, max_players: int = 10, ax: Any = None
) -> "Axes":
    """Draw each player's mean magnitude over the rows, largest first.

    Args:
        explanation: The result of ``explain``. To compare cohorts or classes, pass up to five by
            name, as in ``{"old": e[is_old], "young": e[~is_old]}``.
        max_players: The most players. Smaller magnitudes are summed into the last bar.
        ax: The Axes to draw on. By default, a new figure's.
    """
    if isinstance(explanation, Mapping):
        return _cohorts(explanation, max_players, ax)
    sizes = explanation.values.abs().mean()
    shown, rest = fold(sizes, max_players)
    lengths, names = _with_rest(sizes.to_numpy(), shown, rest, distinct(sizes.index[shown]))

    ax = style.axes(ax, 1.15 + 0.38 * len(lengths))
    colours = [style.SERIES[0]] * len(shown) + [style.SERIES[3]] * bool(len(rest))
    ax.barh(range(len(lengths)), lengths, height=0.64, color=colours)
    for y, length in enumerate(lengths):
        _label(ax, amount(length, max(lengths), sign=""), length, y, style.INK)
    name_rows(ax, names)
    ax.set_xlim(0, 1.22 * max(lengths) or 1)
    return finish(ax, "mean magnitude of contribution", explanation.question)


def backgrounds(
    comparison: Comparison, row: Hashable = 0, *, max_players: int = 8, ax: Any = None
) -> "Axes":
    """Draw one row's largest values side by side, with one bar for each background.

    Args:
        comparison: The result of ``compare_backgrounds``.
        row, max_players, ax: As for ``waterfall``.
    """
    explanations = list(comparison.explanations.values())
    reference = explanations[0]
    position = position_of(reference, row)
    values = np.array([explanation.values.iloc[position] for explanation in explanations])
    sizes = pd.Series(np.abs(values).max(axis=0), index=reference.values.columns)
    shown, rest = fold(sizes, max_players)
    names = with_values(reference, position, sizes.index[shown])
    lengths, names = _with_rest(values, shown, rest, names, "{} other features")

    ax = _side_by_side(ax, lengths, names, list(comparison.explanations), signed=True)
    exact = all(explanation.errors is None for explanation in explanations)
    question = (
        f"{reference.output}, compared with each background; {'exact' if exact else 'estimated'}"
    )
    return finish(ax, "contribution", about_row(reference, position, question))


def _cohorts(cohorts: Mapping[str, Explanation], max_players: int, ax: Any) -> Any:
    parts = list(cohorts.values())
    if not 0 < len(parts) <= len(style.SERIES):
        raise ValueError(f"bar tells 1 to {len(style.SERIES)} cohorts apart, not {len(parts)}.")
    first = parts[0]
    if any(set(e.values) != set(first.values) or e.scale != first.scale for e in parts):
        raise ValueError("Cohorts need the same players and scale. Take parts of one explanation.")
    sizes = pd.DataFrame([part.values.abs().mean() for part in parts])
    shown, rest = fold(sizes.max(), max_players)
    lengths, names = _with_rest(sizes.to_numpy(), shown, rest, distinct(sizes.columns[shown]))
    keys = [f"{name} (n = {len(part):,})" for name, part in cohorts.items()]
    ax = _side_by_side(ax, lengths, names, keys, signed=False)
    questions = dict.fromkeys(part.question for part in parts)
    return finish(ax, "mean magnitude of contribution", ". ".join(questions))


def _with_rest(
    lengths: Floats, shown: Any, rest: Any, names: list[str], words: str = "sum of {} others"
) -> tuple[Floats, list[str]]:
    """Keep the players that are shown, and add one bar for the sum of any others."""
    summed = [lengths[..., rest].sum(axis=-1, keepdims=True)] * bool(len(rest))
    names = names + [words.format(len(rest))] * len(summed)
    return np.concatenate([lengths[..., shown], *summed], axis=-1), names


def _side_by_side(ax: Any, lengths: Floats, names: list[str], keys: list[str], signed: bool) -> Any:
    """Draw lengths of shape (keys, names) as a group of bars for each name."""
    ax = style.axes(ax, 1.6 + len(names) * (0.12 + 0.16 * len(keys)))
    height, largest, bars = 0.82 / len(keys), np.abs(lengths).max() or 1, []
    for k, group in enumerate(lengths):
        ys = np.arange(len(names)) - 0.41 + (k + 0.5) * height
        bars.append(ax.barh(ys, group, height=0.9 * height, color=style.SERIES[k % 5]))
        for y, length in zip(ys, group, strict=True):
            text = amount(length, largest, "+" * signed)
            _label(ax, text, length, y, style.INK, 9, length > -1e-12 * largest)
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    name_rows(ax, names)
    low, high = min(0, lengths.min()), max(0, lengths.max())
    room = 0.18 * ((high - low) or 1)
    ax.set_xlim(low - room * signed, high + room)
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 2, "fontsize": 10}
    add_key(ax, bars, distinct(keys, partial(shorten, limit=22)), **above)
    return ax


def _label(
    ax: Any, text: str, x: float, y: float, colour: str, size: float = 10, right: bool = True
) -> None:
    ax.annotate(
        text,
        xy=(x, y),
        xytext=(4 if right else -4, 0),
        textcoords="offset points",
        ha="left" if right else "right",
        va="center_baseline",
        fontsize=size,
        color=colour,
    )
