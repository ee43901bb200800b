games: 20
generations: 1
