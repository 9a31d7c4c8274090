"""Vendor results and raw text to scored user acts."""
