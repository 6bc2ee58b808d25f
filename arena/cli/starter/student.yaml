# The course's settings, so that you can check and play your bot on your own machine.
name: Practice
bots: [folder, Grandma, Chaser, MaxScore]
games: 1000
seed: practice
ISOLATION
TERMS
