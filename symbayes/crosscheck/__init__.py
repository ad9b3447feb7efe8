"""Each question evaluated numerically from its definition, to confirm or refute an answer."""
