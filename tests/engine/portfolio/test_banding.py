import numpy as np

from fairdesk.engine.portfolio.banding import band_codes, band_tops, weighted_median


def test_bands_have_equal_weight_and_a_top_belongs_to_its_band():
    tops = band_tops(np.r_[np.arange(1.0, 101), np.nan], np.ones(101), 4)
    assert tops.tolist() == [25, 50, 75, 100]
    assert band_codes(np.array([-5, 25, 25.1, 100, 999, np.nan]), tops).tolist() == [0, 0, 1, 3, 3, 4]


def test_equal_values_are_never_parted():
    assert band_tops(np.r_[np.zeros(60), np.arange(1.0, 41)], np.ones(100), 4).tolist() == [0, 15, 40]


def test_weights_count_as_copies():
    random = np.random.default_rng(0)
    for size in range(1, 40):
        values, weight = random.integers(0, 30, size) * 1.0, random.integers(1, 4, size)
        copies = np.repeat(values, weight)
        assert weighted_median(values, weight * 1.0) == np.median(copies)
        assert band_tops(values, weight * 1.0, 5).tolist() == band_tops(copies, np.ones(len(copies)), 5).tolist()


def test_nothing_has_no_median():
    assert weighted_median(np.array([np.nan]), np.ones(1)) is None
