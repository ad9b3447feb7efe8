"""The scene of a question, and how its working opens and closes."""
