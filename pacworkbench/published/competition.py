"""Scores that others have published for the competition's game."""

# Price and Schrum (CEC 2019): against the starter ghosts, under partial sight, for 4,000 ticks.
BEST_PACMAN = 7_913
