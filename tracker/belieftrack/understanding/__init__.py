"""Vendors' results, parses and raw text to observations. It keeps no state."""
