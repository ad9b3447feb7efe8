"""The working as data, and its printers."""
