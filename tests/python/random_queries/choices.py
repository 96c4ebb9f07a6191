"""The draws that make a query, kept as a tree so that it can be replayed and simplified.

A draw of 0 always means the simplest option, and a draw that is missing in a replay is 0. So any
tree at all gives a valid query, and a smaller tree gives a simpler one.
"""

import functools
from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tree:
    draws: list = field(default_factory=list)
    # By the part's name, and how many of that name came before it.
    parts: dict = field(default_factory=dict)


class Choices:
    """Draws from `rng`, or else replays `script`. Either way it records into `tree`."""

    def __init__(self, rng=None, script=None):
        self.rng, self.script = rng, script or Tree()
        self.tree, self.seen = Tree(), Counter()

    def _draw(self, count, fresh):
        position = len(self.tree.draws)
        if self.rng:
            value = fresh()
        else:
            value = self.script.draws[position] % count if position < len(self.script.draws) else 0
        self.tree.draws.append(value)
        return value

    def below(self, count):
        return self._draw(count, lambda: self.rng.randrange(count))

    def chance(self, probability):
        return bool(self._draw(2, lambda: int(self.rng.random() < probability)))

    def pick(self, options):
        return options[self.below(len(options))]

    def weighted(self, **weights):
        """One of the names. The first must have a weight above zero."""
        names = list(weights)
        index = self._draw(
            len(names), lambda: self.rng.choices(range(len(names)), weights.values())[0]
        )
        return names[index] if weights[names[index]] else names[0]

    def shuffled(self, items):
        items = list(items)
        return [items.pop(self.below(len(items))) for _ in range(len(items))]


def part(method):
    """Gives each call of a method of Choices a subtree of its own."""

    @functools.wraps(method)
    def call(self, *args, **options):
        name = method.__name__
        key = (name, self.seen[name])
        self.seen[name] += 1
        saved = self.tree, self.script, self.seen
        self.tree.parts[key] = subtree = Tree()
        self.tree, self.script, self.seen = subtree, self.script.parts.get(key, Tree()), Counter()
        result = method(self, *args, **options)
        self.tree, self.script, self.seen = saved
        return result

    return call
