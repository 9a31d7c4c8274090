"""Fitting and evaluating the concept updaters."""
