"""A corpus's statistics, and its report: one HTML file that needs no network."""
