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

Let $X \sim \text{{Gamma}}(a + {k}, b_{{{page}}})$ with rate $b_{{{page}}}$. Then
$$\begin{{aligned}}
E[X] &= \int_0^\infty x \frac{{b_{{{page}}}^{{a+{k}}}}}{{\Gamma(a+{k})}}
  x^{{a+{k}-1}} e^{{-b_{{{page}}}x}} \, dx \\
&= \frac{{\Gamma(a+{k}+1)}}{{b_{{{page}}}\,\Gamma(a+{k})}} \\
&= \frac{{a+{k}}}{{b_{{{page}}}}}.
\end{{aligned}}$$
For a sample of counts,
$$\begin{{aligned}}
p(\lambda \mid y) &\propto \lambda^{{c_{{{page}}}}} e^{{-\lambda}}
  \prod_{{i=1}}^n \frac{{\lambda^{{y_i}} e^{{-\lambda}}}}{{y_i!}} \\
&\propto \lambda^{{n\bar y + c_{{{page}}}}} e^{{-(n+1)\lambda}}.
\end{{aligned}}$$
Also $\text{{Var}}({k}Y + c_{{{page}}}) = {k}^2 \text{{Var}}(Y)$ and $\frac{{{k}}}{{7}} \approx {share:.3f}$.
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
        # Each page has letters of its own, so that little is answered from memory.
        text = "".join(
            PAGE.format(k=k % 20 + 2, page=pages + k, share=(k % 20 + 2) / 7) for k in range(pages)
        )
        timed(f"{pages} pages", [text])


if __name__ == "__main__":
    main()
