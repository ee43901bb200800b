demonstrations: 10
games: 30
