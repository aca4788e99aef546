"""Readers of edges and names. Each yields tables of src, dst and, if asked, weight or name."""
