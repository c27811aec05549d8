"""The parts of speed.py. Each prints a Markdown table."""
