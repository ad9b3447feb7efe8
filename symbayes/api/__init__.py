"""The questions as Python functions of SymPy objects. They build the same models as the notation."""
