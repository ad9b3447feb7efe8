"""Marking a class.

`grade` hands each submission to a `worker`, and gathers the `marks` into the `output`.
`marking` reads the formulas (`habits`, `spoken`), learns the student's `letters`, and finds the `answers`
on offer, by their `heads` or by `words`. Each is put to the `key` (`judging`, `comparing`, `equality`).
Then the final one is picked (`choosing`) and explained (`working`, `mistakes`).
"""
