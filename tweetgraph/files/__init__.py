"""From paths to parsed pieces: what the edge, names and tweet readers share."""
