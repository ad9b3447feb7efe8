"""A spell-checker for derivations.

Finding the steps: `formats` hides code and comments, `macros` expands, and `document` finds the formulas.
`chains` cuts them at their `marks`, and `respelling` tidies each side. After a `survey` of a chain's letters,
`sides` and `reader` give each side its meanings, and `parts` says what those hold.

What the text has said: `context` keeps its `definitions`, the cues of its `prose`, and `models` made of its
`laws` and `families`, which `asking` puts to the engine within a `limit`.

Judging: `attempts` lists the `views` in which a `step` might be right. A `trial` compares the sides at
`samples`, in `worlds` that give unknown functions and `chance` a meaning, and allows for `rounding`. Where
all fail, `intent` and `evidence` say whether that shows anything, `diagnose` names the mistake, and `doubts`
looks for an excuse. `judge` decides, and `check` gathers the `report`.
"""
