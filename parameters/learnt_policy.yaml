# Parameters of notebooks/learnt_policy.ipynb; docs/learning.md explains each.
teacher: po_pacman
ghosts: po_comm
demonstrations: 100
games: 1000
ticks_per_step: 1
seed: 1
