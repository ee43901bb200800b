# Parameters of notebooks/your_own_controller.ipynb; docs/experiments.md explains each.
games: 1000
generations: 12
seed: 1
