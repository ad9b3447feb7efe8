"""The blackboard notation, from text to a model and its questions.

One expression: `tokens`, then `parser` to a `syntax` tree, then `reader` to SymPy.
A whole problem: `items`, `statements`, `declarations` and `roles` sort it; `values`, `factors`,
`observations` and `asking` read its parts; `problem` joins them, and `derive` has it answered.
"""
