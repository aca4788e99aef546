"""Follow graphs: readers, the two engines, and one algorithm a file."""
