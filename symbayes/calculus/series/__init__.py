"""Master series, and the moves that lead to them."""
