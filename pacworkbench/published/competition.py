"""Scores that others have published for the competition's game."""

CITATION = "Price and Schrum (CEC 2019)"
BEST_PACMAN = 7_913  # against the starter ghosts, under partial sight, for 4,000 ticks
