example_size: 2
ghosts: [po]
games: 10
