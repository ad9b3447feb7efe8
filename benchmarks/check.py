"""Time the checker in CPU time: on made-up notes of growing length, or on the files and folders given.

python benchmarks/check.py
python benchmarks/check.py path/to/notes
"""

from __future__ import annotations

import sys
import time
from pathlib import Path

import symbayes as sb

SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".ipynb")
PAGE = r"""
## Exercise {k}

Let $X \sim \text{{Gamma}}(a + {k}, b)$ with rate $b$. Then
$$\begin{{aligned}}
E[X] &= \int_0^\infty x \frac{{b^{{a+{k}}}}}{{\Gamma(a+{k})}} x^{{a+{k}-1}} e^{{-bx}} \, dx \\
&= \frac{{\Gamma(a+{k}+1)}}{{b\,\Gamma(a+{k})}} \\
&= \frac{{a+{k}}}{{b}}.
\end{{aligned}}$$
For a sample of counts,
$$\begin{{aligned}}
p(\lambda \mid y) &\propto \lambda^{{{k}}} e^{{-\lambda}}
  \prod_{{i=1}}^n \frac{{\lambda^{{y_i}} e^{{-\lambda}}}}{{y_i!}} \\
&\propto \lambda^{{n\bar y + {k}}} e^{{-(n+1)\lambda}}.
\end{{aligned}}$$
Also $\text{{Var}}({k}Y + c) = {k}^2 \text{{Var}}(Y)$ and $\frac{{{k}}}{{7}} \approx {share:.3f}$.
"""


def timed(label: str, sources: list[str] | list[Path]) -> None:
    start = time.process_time()
    report = sb.Report(tuple(finding for source in sources for finding in sb.check(source)))
    seconds = time.process_time() - start
    print(f"{label}: {report.summary()} {seconds:.1f} s, {len(report.findings) / seconds:.0f} steps a second")


def main() -> None:
    sb.check("$$1 + 1 = 2$$")
    for path in map(Path, sys.argv[1:]):
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        timed(str(path), [file for file in files if file == path or file.suffix.lower() in SUFFIXES])
    for pages in () if sys.argv[1:] else (30, 100, 300):
        numbers = (page % 40 + 2 for page in range(pages))
        text = "".join(PAGE.format(k=k, share=k / 7) for k in numbers)
        timed(f"{pages} pages", [text])


if __name__ == "__main__":
    main()
