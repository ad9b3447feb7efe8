"""Probabilities of events, from whatever facts about them are stated."""
