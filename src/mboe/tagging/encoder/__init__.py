"""Taggers on a pretrained encoder: Muñoz-Ortiz and Vilares (2023), and additions. Needs the `neural` extra."""
