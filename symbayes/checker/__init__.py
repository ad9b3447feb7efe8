"""A spell-checker for derivations.

Finding the steps: `formats` hides code and comments, `macros` expands, `document` finds the formulas, and
`chains` cuts them into sides, which `sides` reads.
Judging them: `context` and `models` hold what the text has said, `trial` compares two sides at points that
`worlds` gives a meaning, `judge` decides, and `diagnose` names the mistake. `check` joins it all in a `report`.
"""
