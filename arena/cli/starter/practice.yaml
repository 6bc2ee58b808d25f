# The club's settings, so that you can try your bot on your own machine.
name: Practice
rules: danish
bots: folder
games: 1000
seed: practice
yardsticks: [Grandma, Chaser, MaxScore]
closed_book: true
