# Parameters of notebooks/marking_a_class.ipynb; docs/league.md explains each.
folder: null
example_size: 8
ghosts: [po, po_comm]
games: 200
time_limit: 10.0
seed: 1
