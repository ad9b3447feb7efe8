"""What a problem states: its variables, definitions and observations."""
