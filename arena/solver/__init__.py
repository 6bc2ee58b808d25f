"""The solver gives exact chances for two players, and estimates for any table.

From those chances it works out the luck and the mistakes in games that were played.
"""
