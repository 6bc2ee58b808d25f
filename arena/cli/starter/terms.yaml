rules: danish
closed_book: true            # no built-in bot and no solver
limits: {size_kb: 100, game_seconds: 0.1}

# A bot that is as good as one of these gets its points. Others get points in between.
grading: {Grandma: 40, Chaser: 70, MaxScore: 100}
