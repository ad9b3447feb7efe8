"""Posteriors, evidence, predictions and likelihoods."""
