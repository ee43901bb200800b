# Parameters of notebooks/ghosts_beyond.ipynb; docs/beyond.md explains each.
training:
- {pacman: po_pacman}
- {pacman: po_pacman, first_maze: 2}
- {pacman: starter, pacman_sight: full}
- {pacman: nearest_pill, pacman_sight: full, first_maze: 1}
held_out:
- {pacman: evolved_machine, pacman_sight: full}
- {pacman: po_pacman, first_maze: 3}
methods: ['table, GA', 'table, swarm', 'message rules, GA', 'message rules, GA, silent', 'message rules,
    swarm', 'network, GA', 'network, swarm', 'network, CMA', 'network, CMA, silent', 'network, CMA, four
    brains', 'linear, CMA']
scripted_teams: [po, po_comm, aggressive, legacy, legacy2, starter]
repeats: 3
generations: 25
population: 30
games: 4
fresh_games: 300
sight_limits: [10, 25, 50, 100]
champion_training:
- {pacman: po_pacman}
- {pacman: starter, pacman_sight: full}
- {pacman: nearest_pill, pacman_sight: full}
- {pacman: po_pacman, first_maze: 2}
champion_hidden: 4
champion_generations: 60
champion_population: 40
champion_games: 8
final_games: 4000
search_games: 40
seed: 1
rules: cig2017
workers: null
device: cpu
