"""Master integrals: each rule is one identity with its conditions."""
