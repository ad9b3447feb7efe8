"""Fast and accurate numeric functions, generated from an expression."""
