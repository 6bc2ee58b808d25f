"""Finding the place that a page's link leads to, in a game with offers."""

from types import SimpleNamespace

from arena import Rules, solve
from arena.game.story import Answer, Throw, throws_of, turns_in
from arena.report.page_games import _start_of_longest_turn, throw_of_mistake
from arena.report.thresholds import banking_chart, take_over_chart
from tests.game.test_referee import in_lockstep

RULES = Rules(take_over=True, entry=0, target=30_000)


def a_game():
    def choose(seat, position):
        return position[0] > 2 if isinstance(position[0], int) else (0, len(position[0]) < 5)

    trace = in_lockstep(RULES, 2, range(1), choose)[0].records().trace(RULES)
    return trace.events, throws_of(trace, RULES)


def test_a_mistake_at_an_offer_leads_to_that_offer():
    events, steps = a_game()
    answers = {at: step for at, step in enumerate(steps) if isinstance(step, Answer)}
    assert len(answers) > 5
    for at, step in answers.items():
        offer = step.offer
        scores = {"score": offer.score, "opponent_score": offer.opponent_scores[0]}
        mistake = SimpleNamespace(dice=(), turn_points=offer.points, **scores)
        assert throw_of_mistake(events, step.seat, mistake) == at


def test_a_turn_that_was_taken_over_is_not_part_of_the_one_before():
    events, steps = a_game()
    longest = max(turns_in(steps), key=lambda turn: sum(isinstance(s, Throw) for s in turn))
    assert steps[_start_of_longest_turn(events)] is longest[0]


def test_the_charts_agree_with_the_solution_wherever_they_say_that_they_hold():
    solution = solve(Rules.preset("kingdom-come", take_over=True))
    cells_with_gaps = 0
    for row in banking_chart(solution, 2):
        for dice, ranges in row["bank_ranges"].items():
            stakes = range(50, min(3050, 4000 - row["score"]), 50)
            wrong = [
                any(low <= stake <= (high or stake) for low, high in ranges)
                != solution.should_bank(stake, int(dice), row["score"], row["opponent_score"])
                for stake in stakes
            ]
            assert not any(map(all, zip(wrong, wrong[1:], wrong[2:]))), (row["situation"], dice)
            cells_with_gaps += any(high for _, high in ranges)
    assert cells_with_gaps
    for row in take_over_chart(solution, 2):
        assert all(
            (least or 0) <= row["opponent_score"] for least in row["take_over_from"].values()
        )
