rules: danish
closed_book: true            # no built-in bot and no solver
limits: {size_kb: 100, game_seconds: 0.1}

# A bot that is as good as one of these gets its points. Others get points in between.
# The untouched starter is a little better than Grandma, and gets about 14.
grading: {Grandma: 10, Chaser: 60, MaxScore: 100}
