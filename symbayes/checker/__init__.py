"""A spell-checker for derivations.

Finding the steps: `formats` hides code and comments, `macros` expands, `document` finds the formulas, and
`chains` cuts them into sides, which `sides` reads.
Judging them: `context`, `definitions` and `models` hold what the text has said. `attempts` lists the ways in
which a `step` might be right, and `trial` tests each at points that `worlds` gives a meaning. Where all fail,
`intent` and `doubts` say whether that shows anything, and `diagnose` names the mistake. `judge` decides, and
`check` gathers the `report`.
"""
