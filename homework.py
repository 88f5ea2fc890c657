"""What `shapbook homework` sets. Edit the two lists in `assignment` to choose the problems.

This file holds solutions. It is in neither the site nor the students' wheel.
"""

import random
from itertools import product
from typing import Any

import pandas as pd

from lib import Game, exams, model_game, shapley
from lib.course.exams import PLAYERS, Made

Problem = dict[str, Any]


def assignment(seed: str) -> list[Problem]:
    """Return one student's problems. The same seed gives the same ones."""
    by_hand: dict[str, Any] = {
        "A game of three": "game",
        "Two background rows": "background",
        "Dividends": dividends,
        "One tree": tree,
        "Conditional masking": conditional,
        "Two columns, one player": groups,
        "Sharing out an error": loss,
    }
    in_code = [_shapley_value, _worth]
    problems = [_to_mark(title, exams.problem(seed, kind)) for title, kind in by_hand.items()]
    return problems + [make(random.Random(f"{make.__name__} {seed}")) for make in in_code]


def dividends(rng: random.Random) -> Made:
    """Share out listed dividends."""
    paid = {name: rng.randint(-6, 12) for name in ["A", "B", "C", "AB", "AC", "BC", "ABC"]}
    listing = "; ".join(f"{name}: {size}" for name, size in paid.items())
    as_worths = Game(PLAYERS, lambda s: paid.get("".join(sorted(s)), 0))
    mistakes = {"You read the dividends as worths.": shapley(as_worths)}
    return f"A game has these dividends.\n{listing}.", _paying(PLAYERS, paid), mistakes


def runway(rng: random.Random) -> Made:
    """Share out a cost. It is not in the list above, so it is spare for an exam."""
    costs = dict(zip(PLAYERS, rng.sample(range(5, 60), 3), strict=True))
    game = Game(PLAYERS, lambda s: max((costs[name] for name in s), default=0))
    listing = "; ".join(f"{name}: {cost}" for name, cost in costs.items())
    text = f"A runway costs what the most demanding plane that uses it needs.\n{listing}."
    shares = [cost * max(costs.values()) / sum(costs.values()) for cost in costs.values()]
    return text, game, {"You shared the cost in proportion to the needs.": shares}


def tree(rng: random.Random) -> Made:
    """Explain one path through a tree."""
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


def conditional(rng: random.Random) -> Made:
    """Explain a linear model, masking by matching."""
    rows = [(1, 1, 1), *rng.sample(list(product([0, 1], repeat=3))[:-1], 3)]
    slopes, table = rng.sample(range(2, 13), 3), pd.DataFrame(rows, columns=PLAYERS)
    game = model_game(lambda X: X @ slopes, table[:1], table, masking="discrete")
    text = (
        f"The model is f = {_formula(dict(zip(PLAYERS, slopes, strict=True)))}, and the "
        f"background is {', '.join(map(str, rows))}.\n"
        "Explain the first of those rows with conditional masking, by matching."
    )
    return text, game, {"You used marginal masking.": (1 - table.mean()) * slopes}


def groups(rng: random.Random) -> Made:
    """Explain four columns as three players."""
    terms = {name: rng.randint(2, 24) for name in ["A", "AB", "BCD", "ABCD"]}
    columns = _paying([*PLAYERS, "D"], terms)
    game = Game(PLAYERS, lambda s: columns(s | {"D"} if "C" in s else s))
    a, b, c, d = shapley(columns)
    text = (
        f"The model is f = {_formula(terms)}. "
        "Explain a row of ones against a row of zeros.\nColumns C and D play as one, called C."
    )
    return text, game, {"You summed the two columns' own values.": [a, b, c + d]}


def loss(rng: random.Random) -> Made:
    """Share out a squared error, against two background rows."""
    text, model, row, background = exams.draw_formula(rng, n_background=2)
    outcome = rng.randint(20, 60)

    def against(rows: Any) -> Game:
        return model_game(model, row, rows, scale="loss", y=outcome)

    text += f" The outcome is {outcome}. A worth is the squared error of the mean output."
    one_by_one = (shapley(against(background[:1])) + shapley(against(background[1:]))) / 2
    mistakes = {
        exams.MEAN_ROW: shapley(against(background.mean())),
        "You averaged the losses. Take the loss of the average.": one_by_one,
    }
    return text, against(background), mistakes


def _paying(players: list[str], terms: dict[str, int]) -> Game:
    return Game(players, lambda s: sum(size for team, size in terms.items() if s >= set(team)))


def _formula(terms: dict[str, int]) -> str:
    return " + ".join(f"{size}{term}" for term, size in terms.items())


def _to_mark(title: str, made: exams.ExamProblem) -> Problem:
    def code(answers: dict[str, Any]) -> str:
        return "\n".join(f"{name} = {value}" for name, value in answers.items())

    # Two mistakes may give the same numbers. The first then speaks for both.
    replies = {code(answers): reply for reply, answers in reversed(made.mistakes.items())}
    return {
        "title": title,
        "task": made.text.replace("\n", "\n\n") + " Give fractions, or at least three decimals.",
        "given": "",
        "starter": code(dict.fromkeys(made.answers, "...")),
        "solution": code(made.answers),
        "cases": list(made.answers),
        "wrong": [(reply, answer) for answer, reply in replies.items()],
        "tolerance": 0.001,
    }


def _shapley_value(rng: random.Random) -> Problem:
    players = "".join(sorted(rng.sample("ABCDEFGH", rng.randint(4, 5))))
    weights = dict(zip(players, rng.sample(range(2, 20), len(players)), strict=True))
    code = """\
from itertools import combinations
from math import comb

def value(player, players, worth):
    others = [name for name in players if name != player]
    p, total = len(players), 0
    for size in range(p):
        for S in map(set, combinations(others, size)):
            total += (worth(S | {{player}}) - worth(S)) / {divisor}
    return total"""
    return {
        "title": "The Shapley value, in code",
        "task": "Write `value`, which returns one player's Shapley value. It will be tried on "
        "the game below and on others.",
        "given": f"PLAYERS = {players!r}\nWEIGHTS = {weights}\n\n\n"
        "def cubed(coalition):\n    return sum(WEIGHTS[name] for name in coalition) ** 3",
        "starter": "def value(player, players, worth):\n    ...",
        "solution": code.format(divisor="(p * comb(p - 1, size))"),
        "cases": [
            f"value({rng.choice(players)!r}, PLAYERS, cubed)",
            f"value(0, [0, 1, 2], lambda S: {rng.randint(2, 99)} * (len(S) == 3))",
        ],
        "wrong": [
            ("You weighted every coalition equally.", code.format(divisor="2 ** (p - 1)")),
            (
                "You added up the sizes, but did not average them.",
                code.format(divisor="comb(p - 1, size)"),
            ),
        ],
    }


def _worth(rng: random.Random) -> Problem:
    a, b, c = rng.sample(range(2, 10), 3)
    row, background = (
        [rng.randint(10, 19) for _ in range(3)],
        list(zip(*(rng.sample(range(1, 10), 4) for _ in range(3)), strict=True)),
    )
    code = """\
def worth(row, background, kept):
    others = {others}
    hybrids = [[row[j] if {keeps} else z[j] for j in range(len(row))] for z in others]
    return sum(model(*hybrid) for hybrid in hybrids) / len(hybrids)"""
    mean_row = "[[sum(column) / len(column) for column in zip(*background)]]"
    return {
        "title": "A coalition's worth, in code",
        "task": "Write `worth`, for marginal masking. `row` is a list of three numbers, "
        "`background` a list of such rows, and `kept` the coalition's positions.",
        "given": f"def model(x, y, z):\n    return {a} * x * y + {b} * z**2 + {c} * x",
        "starter": "def worth(row, background, kept):\n    ...",
        "solution": code.format(others="background", keeps="j in kept"),
        "cases": [f"worth({row}, {background}, {kept})" for kept in ([], [0], [1, 2])],
        "wrong": [
            (
                "You filled in the mean row. Average the outputs instead.",
                code.format(others=mean_row, keeps="j in kept"),
            ),
            (
                "The kept features come from the explained row.",
                code.format(others="background", keeps="j not in kept"),
            ),
        ],
    }
