"""Tweets: readers, words, the running median and tweet networks."""
