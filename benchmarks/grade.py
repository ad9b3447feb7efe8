"""Time and memory of `symbayes grade` on made-up classes of one-page submissions.

    python benchmarks/grade.py [SIZE ...]

The submissions are all different: each has its own numbers, one of 900 choices of letters and forms, and
perhaps a slip. CPU time and memory
are those of the command and its workers together, and of the largest process among them.
"""

from __future__ import annotations

import csv
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

PROBLEM = Path(__file__).parents[1] / "derivations" / "class" / "problem.txt"
PAGE = r"""
We model the daily counts as $y_i \sim \text{Poisson}(L)$, independent given the rate, and
take the prior $L \sim \text{Gamma}(A, B)$, whose second argument is a rate.

(a) The likelihood is the product of the mass functions. The factorials are free of the rate,
so they can be dropped:
\[ p(y \mid L) = \prod_{i=1}^n \frac{L^{y_i} e^{-L}}{y_i!}
   \propto L^{T} e^{-nL}. \]
Multiplying by the prior density and collecting the powers,
\begin{align*}
p(L \mid y) &\propto L^{T} e^{-nL} \cdot \frac{B^A}{\Gamma(A)} L^{A-1} e^{-B L} \\
  &\propto L^{T} L^{A-1} e^{-nL - B L} \\
  &= L^{A + T - 1} e^{-(B + N)L}.
\end{align*}
This is the kernel of a gamma density, so $L \mid y \sim \text{Gamma}(A + T, B + N)$.

(b) The mean of a gamma variable is its shape over its rate, and splits into two parts:
\begin{align*}
E[L \mid y] &= \frac{A + T}{B + N} \\
  &= \frac{A}{B + N} + \frac{T}{B + N} \\
  &= \frac{B}{B + N} \cdot \frac{A}{B} + \frac{T}{B + N}.
\end{align*}
So it is a compromise between the prior and the data. As a check with numbers of my own,
$\frac{SHAPE}{RATE} \approx MEAN$, which is a plausible number of calls in a day.
"""


def submission(random: Random) -> tuple[str, str, str]:
    """A file's suffix, its text, and the verdict that it deserves."""
    below = random.choice(["", "", "_0", "_1"])
    a, b = random.choice([("a", "b"), (r"\alpha", r"\beta"), ("r", "s"), ("u", "v"), (r"\nu", r"\tau")])
    size = random.choice(["n"] * 7 + ["1", f"{random.randint(2, 9)}n", "n - 1"])
    shape, rate = random.randint(20, 400), random.randint(5, 40)
    fillings = {
        "SHAPE": str(shape),
        "RATE": str(rate),
        "MEAN": f"{shape / rate:.2f}",
        "L": random.choice([r"\lambda", r"\theta", r"\mu", r"\eta", r"\rho"]) + " ",
        "T": random.choice([r"\sum_i y_i", r"n\bar y", r"\sum_{i=1}^n y_i"]),
        "A": f"{a}{below} ",
        "B": f"{b}{below} ",
        "N": size,
    }
    text = PAGE
    for placeholder, filling in fillings.items():
        text = re.sub(rf"(?<![A-Z\\]){placeholder}(?![A-Za-z])", lambda _, filling=filling: filling, text)
    text = re.sub(r"(?<![A-Za-z'])y(?![a-z])", random.choice("yxw"), text)
    return random.choice([".tex", ".md", ".qmd"]), text, "correct" if size == "n" else "wrong"


def measure(size: int) -> None:
    random = Random(0)
    with TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "submissions"), Path(scratch, "marks")
        folder.mkdir()
        deserved = {}
        for number in range(size):
            suffix, text, deserved[f"student-{number}"] = submission(random)
            (folder / f"student-{number}{suffix}").write_text(text, encoding="utf-8")
        start = time.perf_counter()
        command = [sys.executable, "-m", "symbayes", "grade", PROBLEM, folder, "--out", out]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            usage = os.wait4(process.pid, 0)[2]
        wall = time.perf_counter() - start
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as sheet:
            agreement = Counter(
                row["verdict"] == deserved[Path(row["file"]).stem] for row in csv.DictReader(sheet)
            )
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"{size:>5} submissions: {wall:6.1f} s wall, {usage.ru_utime + usage.ru_stime:6.1f} s CPU, "
            f"{megabytes:4.0f} MB; {agreement[True]} of {2 * size} verdicts as deserved"
        )


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (100, 1000)):
        measure(size)
