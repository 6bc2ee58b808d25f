# `arena import`, `arena run` and `arena grades` use this file. Tell the students of any change,
# and make it in handout/course.yaml too.
name: The dice course
roster: people.csv
bots: folder
games: 400                   # in each match of the class tournament
rank_by: adjusted_win_rate   # with the luck taken out
ISOLATION
TERMS
