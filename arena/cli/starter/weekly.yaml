# Every bot in bots/ and every built-in bot meets every other. All keys are optional.
name: Weekly
rules: danish   # or, say, {preset: danish, entry: 500}; `arena rules` shows the table
bots: all
games: 400      # in each match

# A fixed seed gives the same dice each time, so only the matches of changed bots are played again.
# For a real contest, leave it out, and add `isolation: sandbox`.
seed: 2026
