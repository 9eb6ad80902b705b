"""Which groups have enough applicants to be named as the best or the worst treated."""

from collections.abc import Mapping

from fairdesk.engine.base import Message, say

SMALL_GROUP = 30
"""A group of fewer applicants has its findings listed, and never leads."""
FEWEST_TO_JUDGE = 5
"""A group of fewer applicants has no material finding, and changes no other group's. Its figures would be
nearly a person's, so a document has none of them, and a table no price, score or reason."""
FEWEST_TO_BIND = 10
"""A repair's limit binds a group of fewer applicants among the tune rows only if the study names it."""


def too_few_to_show(group: str) -> Message:
    return say("reason.too_few_to_show", group=group, fewest=FEWEST_TO_JUDGE)


def large_groups(sizes: Mapping[str, float], fewest: float = SMALL_GROUP) -> list[str]:
    """The groups of at least that size. Where that leaves no pair to compare, smaller ones are let in."""
    for least in (fewest, FEWEST_TO_JUDGE):
        if len(large := [group for group, size in sizes.items() if size >= least]) > 1:
            return large
    return list(sizes)
