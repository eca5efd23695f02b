"""A match of two players: best of five, with a tied hand played again."""

HANDS_TO_WIN = 3


def match_odds(share: float, won: int, lost: int) -> float:
    """Return the chance of winning the match, if every later hand is an even chance.

    `share` is the chance of winning the present hand, with a tie counted as half. That is exact:
    a tie leaves the score as it is, which is worth the mean of a win and a loss.
    """
    if HANDS_TO_WIN in (won, lost):
        return float(won == HANDS_TO_WIN)
    return share * match_odds(0.5, won + 1, lost) + (1 - share) * match_odds(0.5, won, lost + 1)
