# Parameters of notebooks/cbr_acquisition.ipynb; docs/experiments.md explains each.
teacher: teacher
ghosts: legacy
rules: original  # the original maze, with fruit and full sight
demonstrations: 33
states: [250, 200, 150, 125, 75, 50, 40, 20]  # 99 and 29 are added for the claims
test_games: 200
repeats: 30
seed: 1
workers: null  # all cores
device: cpu
