"""Readers of tweets. Each yields tables with the columns of `layouts.TWEETS`."""
