"""A large file's columns come in chunks, and must read as they would whole."""

import pandas as pd
import pyarrow as pa
import pytest

from fairdesk.engine.reading.distinct_values import distinct_values, exact_categorical


@pytest.mark.parametrize(
    ("chunks", "cells"),
    [
        ([["A1", "A2"], [], ["A3"]], ["A1", "A2", "A3"]),
        ([["A1", "A2"], ["A3", "A1"]], ["A1", "A2", "A3", "A1"]),
        ([["A1", "A2"], [" A1", "A2\u00a0", "A3"]], ["A1", "A2", "A1", "A2", "A3"]),
        ([["007"], ['="007"', "", "008"]], ["007", "007", None, "008"]),
        ([["A1"], ["", "A1"], [None]], ["A1", None, "A1", None]),
        ([["", ""], [""]], [None, None, None]),
    ],
)
def test_ids_are_the_same_across_chunks(chunks, cells):
    ids = exact_categorical(pa.chunked_array(chunks, pa.string()))
    assert [None if pd.isna(each) else each for each in ids] == cells
    assert sorted(ids.categories) == sorted(set(filter(None, cells)))


@pytest.mark.parametrize("width", [1, 2, 3, 7, 8, 9, 17, 40])
def test_a_repeated_id_is_found_among_ids_that_differ_in_one_letter(width):
    ids = ["A" * place + "B" + "A" * (width - place - 1) for place in range(width)]
    found = exact_categorical(pa.chunked_array([ids, ["A" * width, ids[-1]]], pa.string()))
    assert found.codes.tolist() == [*range(width + 1), width - 1]


@pytest.mark.parametrize(("numbers", "codes"), [([7, 5, 6], [0, 1, 2]), ([7, 5, 7], [0, 1, 0]), ([7, None], [0, -1])])
def test_whole_numbers_as_ids(numbers, codes):
    assert exact_categorical(pa.chunked_array([numbers[:1], numbers[1:]], pa.uint8())).codes.tolist() == codes


def test_a_spelling_is_counted_across_chunks():
    found = distinct_values(pa.chunked_array([["b", "a"], [], [None, "c", "a"]], pa.string()))
    assert found.texts.take(found.codes).to_pylist() == ["b", "a", "", "c", "a"]
    assert dict(zip(found.texts.to_pylist(), found.counts, strict=True)) == {"a": 2, "b": 1, "c": 1, "": 1}
