"""Each applicant's fold. It comes from the seed and the customer, the id or the controls, and never from row order."""

import numpy as np
import pandas as pd

from fairdesk.engine.portfolio.split import Hashes, row_hashes
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.stats.stages import Sample
from fairdesk.engine.study import Study


def identities(study: Study, sample: Sample) -> tuple[Hashes, Codes | None]:
    """Who each row is: a hash of its customer, or else of its id, or else of its controls; and the customers' codes.

    The rows of one customer or id share a code. The codes are None where none has two rows. With no column of
    customers, mere copies of a row are applicants, as they are in every other figure.
    """
    keys, named = np.zeros(len(sample), np.uint64), np.zeros(len(sample), bool)
    for salt, name in enumerate((study.data.id, study.split.customer)):
        if name and (column := sample.portfolio.table.find(name)) is not None:
            filled = ~column.is_empty()
            keys[filled] = scrambled(row_hashes([column], len(sample), study.seed), salt)[filled]
            named |= filled
    if not named.all():
        controls = sorted(sample.controls, key=lambda column: column.name)
        keys[~named] = row_hashes(controls, len(sample), study.seed)[~named]
    if pd.Index(keys[named]).is_unique or (not study.split.customer and _are_copies(keys, named, sample)):
        return keys, None
    return keys, pd.factorize(np.where(named, keys, np.arange(len(sample), dtype=np.uint64)))[0]


def _are_copies(keys: Hashes, named: Flags, sample: Sample) -> bool:
    content = keys + row_hashes(sample.controls, len(sample), 0)
    return len(pd.unique(keys[named])) == len(pd.unique(content[named]))


def scrambled(hashes: Hashes, salt: int) -> Hashes:
    return np.asarray(pd.util.hash_array(hashes + np.uint64(salt + 1)))


def first_folds(keys: Hashes, split: int, folds: int) -> Codes:
    return (scrambled(keys, split) % np.uint64(folds)).astype(np.int8)


def share_in(fold: int, first: Codes, weight: Floats, folds: int) -> Floats:
    """The share of each line's weight that is in a fold. A line of several applicants is dealt round from its first."""
    applicants = np.maximum(np.floor(weight), 1)
    return np.asarray(np.ceil((applicants - (fold - first) % folds) / folds) / applicants)
