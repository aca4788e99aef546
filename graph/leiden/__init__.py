"""Leiden's method for communities, on all cores, with one answer for one seed."""
