"""``%check`` and ``%%check``, which answer back in a notebook. Each notebook carries a copy."""

import base64
import json
from typing import Any

from IPython.core.magic import no_var_expand
from IPython.display import Markdown, display

from shapbook.coding.grading import attempt, judge


def install(shell: Any, encoded: str) -> None:
    """Register the magic, with what checks each question and coding exercise."""
    keys = json.loads(base64.b64decode(encoded))

    @no_var_expand
    def check(line: str, code: str | None = None) -> None:
        name, _, answer = line.strip().partition(" ")
        if name not in keys or isinstance(keys[name], list) != (code is None):
            print("Leave the start of the cell as it was. It says which answer this is.")
        elif code is None:
            display(Markdown(reply_to(keys[name], answer.strip(), shell.ev)))
        else:
            tried = attempt(keys[name]["given"], code, keys[name]["cases"])
            judged = keys[name]["cases"], tried["results"], keys[name]["key"]
            print(tried["printed"] + (tried["error"] or judge(*judged)[1]))

    shell.register_magic_function(check, "line_cell")


def reply_to(answers: list[dict[str, Any]], typed: str, evaluate: Any) -> str:
    """Judge a choice's letter, or an expression for a number."""
    if "value" not in answers[0]:
        letters = [chr(ord("a") + k) for k in range(len(answers))]
        if (letter := typed.strip("()'\"").lower()) not in letters:
            return f"Answer with one of {', '.join(letters)}."
        matches = [answers[letters.index(letter)]]
    else:
        try:
            value = float(evaluate(typed or "..."))
        except TypeError:
            return "Answer with one number."
        matches = [one for one in answers if abs(value - one["value"]) <= one["tolerance"]]
    if not matches:
        return "**Not quite.** Try again."
    return f"**{'Right' if matches[0]['right'] else 'Not quite'}.** {matches[0]['reply']}"
