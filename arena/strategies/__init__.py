"""The built-in bots. Import one to build on it, or to test your own against it."""

from arena.strategies.folk import Chaser, Daredevil, Grandma, Random, Threshold, Timid
from arena.strategies.solved import MaxScore, Optimal

__all__ = ["Chaser", "Daredevil", "Grandma", "MaxScore", "Optimal", "Random", "Threshold", "Timid"]
