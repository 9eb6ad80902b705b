"""Decision trees as plain data, from and to LightGBM's text."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

# From LightGBM's tree.h: the flags of a split, and the size under which a number is 0.
CATEGORICAL, DEFAULT_LEFT, ZERO_IS_MISSING, KNOWS_NAN = 1, 2, 4, 8
ZERO = float(np.float32(1e-35))
LARGEST = 1e300
"""LightGBM parts the blanks from all else at a threshold of infinity, which SQL and PMML cannot write."""


@dataclass(frozen=True)
class TreeSplit:
    """A row goes left if its input is at most `threshold`, or among `categories`. A negative child is leaf ~child."""

    input: int
    threshold: float
    flags: int
    left: int
    right: int
    categories: tuple[int, ...] = ()

    @property
    def is_categorical(self) -> bool:
        return bool(self.flags & CATEGORICAL)

    @property
    def missing_goes_left(self) -> bool:
        if self.is_categorical:
            return False
        return bool(self.flags & DEFAULT_LEFT) if self.flags & (KNOWS_NAN | ZERO_IS_MISSING) else self.threshold >= 0

    def goes_left(self, value: float) -> bool:
        if self.is_categorical:
            return value in self.categories
        is_missing = math.isnan(value) or (self.flags & ZERO_IS_MISSING and abs(value) <= ZERO)
        return self.missing_goes_left if is_missing else value <= self.threshold


@dataclass(frozen=True)
class Tree:
    """One decision tree. `sizes` are the training rows in each of the `leaves`, by which TreeSHAP weighs them."""

    splits: tuple[TreeSplit, ...]
    leaves: tuple[float, ...]
    sizes: tuple[int, ...]

    def paths(self) -> Iterator[tuple[tuple[TreeSplit, ...], int]]:
        """Each leaf, from left to right, with the splits at which its rows go left.

        A row is in the first leaf whose splits it all passes.
        """
        waiting: list[tuple[int, tuple[TreeSplit, ...]]] = [(0 if self.splits else -1, ())]
        while waiting:
            node, passed = waiting.pop()
            if node < 0:
                yield passed, ~node
            else:
                split = self.splits[node]
                waiting += [(split.right, passed), (split.left, (*passed, split))]

    def check(self, inputs: int) -> None:
        """Raises ValueError unless it is a tree. LightGBM would follow a damaged one until the process died."""
        children = sorted(child for each in self.splits for child in (each.left, each.right))
        whole = children == [*range(-len(self.leaves), 0), *range(1, len(self.splits))] or not self.splits
        downward = all(x < 0 or x > place for place, each in enumerate(self.splits) for x in (each.left, each.right))
        known = all(0 <= each.input < inputs and not math.isnan(each.threshold) for each in self.splits)
        counted = len(self.sizes) == len(self.leaves) == len(self.splits) + 1
        if not (whole and downward and known and counted and all(map(math.isfinite, self.leaves))):
            raise ValueError("not a tree")

    def over_doubles(self) -> "Tree":
        """The tree that gives a double what this one gives that double once it is rounded to single precision."""
        splits = (x if x.is_categorical else replace(x, threshold=_last_double(x.threshold)) for x in self.splits)
        return replace(self, splits=tuple(splits))


def _last_double(threshold: float) -> float:
    """The greatest double that single precision rounds to at most `threshold`."""
    if abs(threshold) >= float(np.finfo(np.float32).max):
        return threshold
    low = np.float32(threshold)
    low = low if float(low) <= threshold else np.nextafter(low, np.float32(-np.inf))
    middle = (float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == low else math.nextafter(middle, -math.inf)


def read_trees(text: str) -> tuple[Tree, ...]:
    """Raises ValueError or LookupError for a text that is damaged."""
    trees = []
    for block in re.split(r"\nTree=\d+\n", text[: text.index("\nend of trees")])[1:]:
        fields = {key: cells.split() for key, cells in re.findall(r"^(\w+)=(.*)$", block, re.MULTILINE)}
        names = ("split_feature", "threshold", "decision_type", "left_child", "right_child")
        splits = []
        for place, threshold, flags, left, right in zip(*(fields.get(name, ()) for name in names), strict=True):
            finite = min(max(float(threshold), -LARGEST), LARGEST)
            split = TreeSplit(int(place), finite, int(flags), int(left), int(right))
            if split.is_categorical:
                start, end = map(int, fields["cat_boundaries"][int(split.threshold) :][:2])
                words = enumerate(map(int, fields["cat_threshold"][start:end]))
                chosen = (32 * rank + bit for rank, word in words for bit in range(32) if word >> bit & 1)
                split = replace(split, categories=tuple(chosen))
            splits.append(split)
        sizes = tuple(map(int, fields.get("leaf_count") or ["1"]))
        trees.append(Tree(tuple(splits), tuple(map(float, fields["leaf_value"])), sizes))
    return tuple(trees)


def trees_text(trees: Sequence[Tree], inputs: int) -> str:
    """A model that LightGBM reads, whose raw score is the sum of the trees."""
    head = ["tree", "version=v4", "num_class=1", "num_tree_per_iteration=1", "label_index=0"]
    head += [f"max_feature_idx={inputs - 1}", "objective=binary sigmoid:1"]
    head += ["feature_names=" + " ".join(f"f{place}" for place in range(inputs))]
    head += ["feature_infos=" + " ".join(["none"] * inputs)]
    blocks = (f"Tree={place}\n{_tree_text(tree)}\n" for place, tree in enumerate(trees))
    return "\n".join([*head, "", *blocks, "end of trees", ""])


def _tree_text(tree: Tree) -> str:
    sizes = {~place: max(size, 1) for place, size in enumerate(tree.sizes)}
    for place, split in reversed(list(enumerate(tree.splits))):
        sizes[place] = sizes[split.left] + sizes[split.right]
    words: list[int] = []
    thresholds, boundaries = [], [0]
    for split in tree.splits:
        thresholds.append(len(boundaries) - 1 if split.is_categorical else split.threshold)
        if split.is_categorical:
            bits = sum(1 << code for code in split.categories)
            words += [bits >> start & 0xFFFFFFFF for start in range(0, max(bits.bit_length(), 1), 32)]
            boundaries.append(len(words))
    fields: dict[str, Sequence[float]] = {
        "num_leaves": [len(tree.leaves)],
        "num_cat": [len(boundaries) - 1],
        "split_feature": [each.input for each in tree.splits],
        "threshold": thresholds,
        "decision_type": [each.flags for each in tree.splits],
        "left_child": [each.left for each in tree.splits],
        "right_child": [each.right for each in tree.splits],
        "leaf_value": tree.leaves,
        "leaf_count": [sizes[~place] for place in range(len(tree.leaves))],
        "internal_count": [sizes[place] for place in range(len(tree.splits))],
        **({"cat_boundaries": boundaries, "cat_threshold": words} if words else {}),
        "shrinkage": [1],
    }
    return "".join(f"{name}={' '.join(map(repr, cells))}\n" for name, cells in fields.items())
