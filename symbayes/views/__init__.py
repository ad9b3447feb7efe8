"""Tables and plots of a derivation. The names of their kinds load without SymPy."""

TABLES = ("bayes", "frequencies", "rates", "values", "likelihood", "updates", "facts")
PLOTS = ("density", "posterior", "updates", "likelihood", "curve", "draws", "running", "tree")
PICTURES = ("pdf", "svg", "png")
