"""Mark a class: find each final answer, compare it with the derived one, and check the working."""
