# Put each member's file in bots/, named after the member: anna.py plays as "anna".
# Then play each week under a new name: arena run --edition week-1
name: The dice club
rules: danish          # or, say, {preset: danish, entry: 500}; `arena rules` shows the table
bots: folder
name_by: file
games: 1000            # in each match. There is no seed, so nobody knows the dice in advance

yardsticks: [Grandma, Chaser, MaxScore]   # they play and are shown, but take no rank
stand_in: true         # a bot that no longer loads is replaced by its last version that played
closed_book: true      # members cannot use the built-in bots or the solver
isolation: ISOLATION
