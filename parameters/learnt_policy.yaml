# Parameters of notebooks/learnt_policy.ipynb.
teacher: po_pacman
ghosts: po_comm
demonstrations: 30
updates: 20000
games: 1000
ticks_per_step: 1
seed: 1
