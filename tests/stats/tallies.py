"""These helpers make the tally of a match from results that a test spells out."""

import numpy as np

from arena.stats.tally import Tally


def marks_of(bots, deals):
    """Return `[rotation, deal, bot]`, which is true where a game's text names the bot."""
    by_deal = np.array([[[bot in game for bot in bots] for game in deal] for deal in deals])
    return by_deal.transpose(1, 0, 2)


def tally_of(bots, deals, forfeits=None, luck=None, dice="", first_deal=0):
    """Return the tally of some deals. Each bot's name is one letter.

    A deal is a list with the leaders of each game, so `["a", "ab"]` is a win for `a` and a draw.
    `forfeits` has the same form. With `luck`, which is each bot's luck in every game, the match is
    analysed, and the bots give away 0.1, 0.2 and so on in every game.
    """
    leads = marks_of(bots, deals)
    forfeited = marks_of(bots, forfeits) if forfeits else np.zeros_like(leads)
    tally = Tally(tuple(bots))
    tally.add(leads, forfeited, first_deal, dice)
    if luck is not None:
        costs = np.broadcast_to(np.arange(1, len(bots) + 1) / 10, leads.shape)
        tally.adjust(leads, forfeited, np.array(luck), costs, first_deal)
    return tally


def swept(bots, first, second, split=0, **keys):
    """Return a tally in which each of two bots wins both games of so many deals."""
    one, other = bots
    deals = [[one, one]] * first + [[other, other]] * second + [[one, other]] * split
    return tally_of(bots, deals, **keys)
