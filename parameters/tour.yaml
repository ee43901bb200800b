# Parameters of notebooks/tour.ipynb; docs/experiments.md explains each.
generations: 25
population: 100
games_per_individual: 20
fresh_games: 1000
seed: 1
workers: null  # all cores
device: cpu
