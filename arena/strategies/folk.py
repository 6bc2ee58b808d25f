"""Bots that play by a rule of thumb."""

from arena.game.bot import Bot, Move, Offer, View
from arena.game.scoring import Dice, Keep


def settle(view: View, keep: Keep, content: bool) -> Move:
    """Return a move with this keep, which banks if the bot is `content` with its points.

    Whatever the bot wants, the move never banks for nothing or for a sure loss, and always banks
    for a sure win.
    """
    rules = view.rules
    if view.last_turn:
        content = view.would_lead(keep)
    elif view.round == rules.max_rounds:
        content = view.would_lead(keep) and content
    elif not rules.final_round and view.score + view.total(keep) >= rules.target:
        content = True
    return Move(keep, content and view.can_bank(keep))


def smallest_keep(dice: Dice, keeps: tuple[Keep, ...]) -> Keep:
    """Return the keep with fewest dice among those that take every 1."""
    return min(keeps, key=lambda keep: (keep.dice.count(1) < dice.count(1), len(keep.dice)))


class Random(Bot):
    """Keeps any legal dice and tosses a coin on banking, until its last turn."""

    def decide(self, view: View) -> Move:
        keep = view.keeps[0] if view.last_turn else self.rng.choice(view.keeps)
        return settle(view, keep, self.rng.random() < 0.5)

    def take_over(self, offer: Offer) -> bool:
        """Toss a coin."""
        return self.rng.random() < 0.5


class Timid(Bot):
    """Banks as soon as it may."""

    def decide(self, view: View) -> Move:
        return settle(view, view.keeps[0], True)

    def take_over(self, offer: Offer) -> bool:
        """Take over only a full cup, which is no riskier than beginning as usual."""
        return offer.dice_left == offer.rules.dice


class Threshold(Bot):
    """Takes the most points, and banks once the turn holds a fixed number of them."""

    def __init__(self, points: int = 350) -> None:
        self.points = points

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        return settle(view, keep, view.turn_points + keep.points >= self.points)

    def take_over(self, offer: Offer) -> bool:
        """Take over a full cup, or fewer dice if twice its number of points is on offer."""
        return offer.dice_left == offer.rules.dice or offer.points >= 2 * self.points


class Daredevil(Bot):
    """Throws on for 1,500 points, and never stops on hot dice short of the target."""

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        total = view.total(keep)
        content = total >= 1500 and keep.dice_left < view.rules.dice
        return settle(view, keep, content or view.score + total >= view.rules.target)

    def take_over(self, offer: Offer) -> bool:
        """Take over whatever is on offer."""
        return True


class Chaser(Bot):
    """Banks early when it leads, and grows bolder the further it falls behind."""

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        behind = (max(view.opponent_scores) - view.score) / view.rules.target
        wanted = max(250, 350 + 600 * behind)
        if keep.dice_left >= 4:
            wanted *= keep.dice_left - 1
        return settle(view, keep, view.total(keep) >= wanted)

    def take_over(self, offer: Offer) -> bool:
        """Ask 250 points for each die that is gone, but less when behind and more when ahead."""
        behind = (max(offer.opponent_scores) - offer.score) / offer.rules.target
        dice_gone = offer.rules.dice - offer.dice_left
        return offer.points >= max(50, 250 - 400 * behind) * dice_gone


class Grandma(Bot):
    """The folk advice: keep every 1 and little else, stop on two dice, throw on when behind."""

    def decide(self, view: View) -> Move:
        most = view.keeps[0]
        if most.dice_left == view.rules.dice:
            return settle(view, most, False)
        little = smallest_keep(view.dice, view.keeps)
        score_if_banked = view.score + view.total(most)
        far_behind = score_if_banked + view.rules.target // 4 < max(view.opponent_scores)
        stop = settle(view, most, little.dice_left <= (1 if far_behind else 2))
        return stop if stop.bank else Move(little)

    def take_over(self, offer: Offer) -> bool:
        """Take over the dice that she would throw herself: three or more, or two if far behind."""
        far_behind = offer.score + offer.points + offer.rules.target // 4 < max(
            offer.opponent_scores
        )
        return offer.dice_left > (1 if far_behind else 2)
