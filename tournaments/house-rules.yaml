# One family's rules, and the question that they raise: how much should one bank?
name: House rules
rules:
  preset: danish
  target: 5.000         # five thousand, as it is written in Denmark
  entry: 500
  straight: 2000
  must_roll_hot_dice: true
bots:
  - Grandma
  - MaxScore
  - Optimal
  - {bot: Threshold, name: Bold, params: {points: 800}}
  - {bot: Threshold, sweep: {points: [250, 350, 500]}}   # one entrant for each value
games: 2000
rank_by: adjusted_win_rate   # by skill, with the luck of the dice taken out
