# Parameters of notebooks/case_based_ghosts.ipynb; docs/experiments.md explains each.
pacman: starter
ghosts: aggressive  # the teacher
rules: classic
demonstrations: 10
generations: 8  # of the attributes' weights
fresh_games: 1000
seed: 1
workers: null  # all cores
