"""Picks the words and the coach for a game."""

from bluffsolve.analysis.crib.coach import CoachedWords, SheetCoach
from bluffsolve.analysis.crib.sampled_coach import SampledCoach
from bluffsolve.analysis.crib.tree_coach import TreeCoach
from bluffsolve.analysis.crib.tree_words import TreeWords
from bluffsolve.analysis.crib_words import Words
from bluffsolve.analysis.families.registry import family_of
from bluffsolve.analysis.guide import Guide
from bluffsolve.analysis.policy import MAX_TABULATED, Policy
from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import Game
from bluffsolve.solver.extensive.size import measure
from bluffsolve.solver.extensive.tree import compile_game


def words_for(game: Game) -> Words:
    if words := family_of(type(game)).crib_words(game):
        return words
    if (size := measure(game)).histories > MAX_TABULATED:
        raise TooLargeError(
            f"{game!r} has no words for a crib sheet, and is too large to take them from its "
            f"histories: it has {size}, and the limit is {MAX_TABULATED:,}. {game.how_to_shrink()}"
        )
    return TreeWords(compile_game(game))


def coach_for(words: Words, policy: Policy, guide: Guide) -> SheetCoach:
    if isinstance(words, CoachedWords) and (coach := words.coach(policy)):
        return coach
    if measure(words.game).histories <= MAX_TABULATED:
        return TreeCoach(words, policy.tabulated())
    return SampledCoach(words, guide)
