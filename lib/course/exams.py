"""Fresh by-hand problems with exact answers, for homework and exams."""

import random
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from lib.games import Game, shapley
from lib.tabular.explaining import model_game

__all__ = ["ExamProblem", "problem"]

PLAYERS = ["A", "B", "C"]
Made = tuple[str, Game, dict[str, Any]]  # the text, the game, and what each mistake would give


@dataclass(frozen=True)
class ExamProblem:
    """A problem in words, its game, the exact answers, and those that each known mistake gives."""

    text: str
    game: Game
    answers: dict[str, Fraction]
    mistakes: dict[str, dict[str, Fraction]] = field(default_factory=dict)

    @property
    def solution(self) -> str:
        """Every worth, then the values as fractions."""
        worths = [f"{_name(s)}: {_exact(self.game(s))}" for s in self.game.coalitions()]
        values = [f"{player} = {value}" for player, value in self.answers.items()]
        return "\n".join(["Worths", *worths, f"Shapley values: {', '.join(values)}"])


def problem(seed: int | str, kind: str = "game") -> ExamProblem:
    """Make a three-player problem. The same seed, such as a student's number, gives the same one.

    Args:
        seed: A whole number or text.
        kind: "game" (worths are listed), "model" (a formula against one reference row),
            "background" (against two rows), "dividends", "runway" (a shared cost), "tree",
            "conditional" (masking by matching), "groups" or "loss".

    Examples:
        >>> made = problem("spring resit", "background")
        >>> sum(made.answers.values()) == made.game("ABC") - made.game("")
        True
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {list(KINDS)}, not {kind!r}.")
    rng = random.Random(f"{kind} {seed}")
    while True:
        text, game, special = KINDS[kind](rng)
        answers = _fractions(shapley(game))
        mistakes = {reply: _fractions(v) for reply, v in (special | _shortcuts(game)).items()}
        if len(set(answers.values())) == 3 and answers not in mistakes.values():
            text = f"{text}\nFind the Shapley value of A, B and C."
            return ExamProblem(text, game, answers, mistakes)


def _shortcuts(game: Game) -> dict[str, Any]:
    """Return what the mistakes that are possible in any game would give."""
    steps = [[game(s | {j}) - game(s) for s in game.coalitions() if j not in s] for j in PLAYERS]
    worths = [game(PLAYERS[:k]) for k in range(4)]
    return {
        "You weighted every coalition equally.": [sum(own) / 4 for own in steps],
        "You let each player arrive first.": [own[0] for own in steps],
        "You took each player away from the full coalition.": [own[-1] for own in steps],
        "You averaged only the first and last steps.": [(own[0] + own[-1]) / 2 for own in steps],
        "You followed just one order.": [worths[k + 1] - worths[k] for k in range(3)],
    }


def _listed(rng: random.Random) -> Made:
    sizes = [number.bit_count() for number in range(2 ** len(PLAYERS))]
    game = Game.from_worths(PLAYERS, [rng.randint(3 * size, 7 * size) for size in sizes])
    listing = "; ".join(f"{_name(s)}: {game(s):.0f}" for s in game.coalitions())
    return f"Three partners earn these amounts in each coalition.\n{listing}.", game, {}


def _modelled(rng: random.Random, kind: str) -> Made:
    n_background = 1 if kind == "model" else 2
    terms = {term: rng.randint(2, 5) for term in [*PLAYERS, rng.choice(["AB", "AC", "BC"]), "ABC"]}
    row = [rng.randint(2, 3) for _ in PLAYERS]
    background = rng.sample([[k & 1, k >> 1 & 1, k >> 2] for k in range(8)], n_background)

    def model(X: pd.DataFrame) -> Any:
        return sum(size * X[list(term)].prod(axis=1) for term, size in terms.items())

    formula = " + ".join(f"{size}{term}" for term, size in terms.items())
    rows = " and ".join(str(tuple(other)) for other in background)
    text = (
        f"The model is f = {formula}.\nExplain (A, B, C) = {tuple(row)} against "
        f"the background row{'s' * (n_background > 1)} {rows}."
    )
    others, options = pd.DataFrame(background, columns=PLAYERS), dict[str, Any]()
    if kind == "loss":
        options = {"scale": "loss", "y": rng.randint(20, 60)}
        text += f" The outcome is {options['y']}. A worth is the squared error of the mean output."
    special = {}
    if n_background > 1:
        at_mean = shapley(model_game(model, row, others.mean(), **options))
        special["You explained against the mean row. Average the outputs instead."] = at_mean
    if kind == "loss":
        each = [shapley(model_game(model, row, other, **options)) for _, other in others.iterrows()]
        special["You averaged the losses. Take the loss of the average."] = sum(each) / 2
    return text, model_game(model, row, others, **options), special


def _dividends(rng: random.Random) -> Made:
    paid = {name: rng.randint(-6, 12) for name in ["A", "B", "C", "AB", "AC", "BC", "ABC"]}
    game = Game(PLAYERS, lambda s: sum(size for name, size in paid.items() if s >= set(name)))
    listing = "; ".join(f"{name}: {size}" for name, size in paid.items())
    as_worths = Game(PLAYERS, lambda s: paid.get(_name(s), 0))
    special = {"You read the dividends as worths.": shapley(as_worths)}
    return f"A game has these dividends.\n{listing}.", game, special


def _runway(rng: random.Random) -> Made:
    costs = dict(zip(PLAYERS, rng.sample(range(5, 60), 3), strict=True))
    game = Game(PLAYERS, lambda s: max((costs[name] for name in s), default=0))
    listing = "; ".join(f"{name}: {cost}" for name, cost in costs.items())
    text = f"A runway costs what the most demanding plane that uses it needs.\n{listing}."
    shares = [cost * max(costs.values()) / sum(costs.values()) for cost in costs.values()]
    return text, game, {"You shared the cost in proportion to the needs.": shares}


def _tree(rng: random.Random) -> Made:
    (top, middle, low), (w, x, y, z) = rng.sample(PLAYERS, 3), rng.sample(range(1, 30), 4)
    game = Game(
        PLAYERS, lambda s: w if top not in s else x if middle not in s else z if low in s else y
    )
    text = (
        f"A tree gives {w} if {top} is 0; otherwise {x} if {middle} is 0; otherwise {y} "
        f"if {low} is 0; and otherwise {z}.\n"
        "Explain (A, B, C) = (1, 1, 1) against the background row (0, 0, 0)."
    )
    on_path = {top: x - w, middle: y - x, low: z - y}
    return text, game, {"You gave credit along the path.": [on_path[name] for name in PLAYERS]}


def _conditional(rng: random.Random) -> Made:
    rows = [(1, 1, 1), *rng.sample(list(product([0, 1], repeat=3))[:-1], 3)]
    slopes, table = rng.sample(range(2, 13), 3), pd.DataFrame(rows, columns=PLAYERS)
    game = model_game(lambda X: X @ slopes, table[:1], table, masking="discrete")
    formula = " + ".join(f"{slope}{name}" for slope, name in zip(slopes, PLAYERS, strict=True))
    text = (
        f"The model is f = {formula}, and the background is {', '.join(map(str, rows))}.\n"
        "Explain the first of those rows with conditional masking, by matching."
    )
    return text, game, {"You used marginal masking.": (1 - table.mean()) * slopes}


def _grouped(rng: random.Random) -> Made:
    terms = {name: rng.randint(2, 24) for name in ["A", "AB", "BCD", "ABCD"]}
    columns = Game("ABCD", lambda s: sum(size for name, size in terms.items() if s >= set(name)))
    game = Game(PLAYERS, lambda s: columns(s | {"D"} if "C" in s else s))
    a, b, c, d = shapley(columns)
    text = (
        f"The model is f = {' + '.join(f'{size}{name}' for name, size in terms.items())}. "
        "Explain a row of ones against a row of zeros.\nColumns C and D play as one, called C."
    )
    return text, game, {"You summed the two columns' own values.": [a, b, c + d]}


KINDS: dict[str, Any] = {
    "game": _listed,
    **{kind: partial(_modelled, kind=kind) for kind in ("model", "background", "loss")},
    "dividends": _dividends,
    "runway": _runway,
    "tree": _tree,
    "conditional": _conditional,
    "groups": _grouped,
}


def _exact(value: float) -> Fraction:
    return Fraction(value).limit_denominator(1000)


def _fractions(values: Any) -> dict[str, Fraction]:
    return dict(zip(PLAYERS, map(_exact, values), strict=True))


def _name(coalition: frozenset[str]) -> str:
    return "".join(sorted(coalition)) or "nobody"
