# Parameters of notebooks/your_own_fitness.ipynb; docs/experiments.md explains each.
ghosts: starter
rules: classic
generations: 15
games: 20  # for each genome
fresh_games: 500
seed: 1
workers: null  # all cores
