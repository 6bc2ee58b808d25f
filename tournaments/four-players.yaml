# Every group of four shares a table. The game is solved only for two, so there is no analysis.
name: Four at a table
players: 4
bots: [folder, Chaser, Grandma, MaxScore, Optimal]
games: 200   # at each table, so that each bot has each seat 50 times
