"""A hidden Markov model that learns from plain text in each language, and needs no labels."""
