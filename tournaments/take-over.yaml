# The next player may take over the banker's points and dice, so what a bank leaves matters.
name: Taking over
rules: {preset: danish, take_over: true}
bots:
  - folder                 # These have no `take_over`, and decline every offer.
  - ../examples/wary.py    # It weighs what it leaves.
  - Chaser
  - Grandma
  - MaxScore
  - Optimal
games: 2000
rank_by: adjusted_win_rate   # by skill, with the luck of the dice taken out
