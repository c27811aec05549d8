"""A generative model of the words of several languages, and of words that mix two of them."""
