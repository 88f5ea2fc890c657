"""Set and mark the homework of a large class, one in twenty of whom hands in an endless loop."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import print_row, seconds, timed

STUDENTS = 200


def shapbook(*arguments: object) -> float:
    """Time one command."""
    command = [sys.executable, "-m", "shapbook", *map(str, arguments)]
    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 1)[0]


def main() -> None:
    """Print the table."""
    with tempfile.TemporaryDirectory() as scratch:
        roster, homework = Path(scratch, "class.csv"), Path(scratch, "homework")
        roster.write_text("\n".join(["Name", *(f"Student {k}" for k in range(STUDENTS))]))
        setting = shapbook("homework", roster, "--secret", "a benchmark", "--to", homework)
        students = json.loads((homework / "key/key.json").read_bytes())["students"]
        for k, student in enumerate(students):
            path = homework / "students" / f"{student['stem']}.ipynb"
            notebook = json.loads(path.read_bytes())
            answers = [f"import numpy\n{problem['solution']}" for problem in student["problems"]]
            answers[-1] += "\nwhile True: pass" * (k % 20 == 0)
            code = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
            blanks = [cell for cell in code if "..." in str(cell["source"])]
            for cell, answer in zip(blanks, answers, strict=True):
                cell["source"] = answer
            path.write_text(json.dumps(notebook))
        marking = shapbook("mark", homework, homework / "students")
        marks = csv.DictReader((homework / "marks-1/marks.csv").read_text("utf-8-sig").splitlines())
        lost = sum(int(row["out of"]) - int(row["total"]) for row in marks)
    print_row("Students", "`homework`", "`mark`", "Marks lost", header=True)
    print_row(STUDENTS, seconds(setting), seconds(marking), lost)
