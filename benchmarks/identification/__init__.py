"""Identifying EVI's callers from raw text, beside two fuzzy matchers."""
