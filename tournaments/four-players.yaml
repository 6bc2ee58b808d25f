# Every group of four shares a table. The luck is taken out by estimated chances.
name: Four at a table
players: 4
bots: [folder, Chaser, Grandma, MaxScore, Optimal]
games: 200   # at each table, so that each bot has each seat 50 times
