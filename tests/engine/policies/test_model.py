"""A model of another kind than LightGBM's decides, gives reasons and is saved."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairdesk import load_policy
from fairdesk.engine.policies.file import policy_bytes
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.policies.records import MODEL_KINDS
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.saved import SavedPolicy, StudyMetrics
from fairdesk.engine.policies.scores import ModelScore
from fairdesk.engine.stats.counts import Counts


@dataclass(frozen=True)
class Linear(Model):
    kind = "linear"

    def score(self, matrix, check):
        return self.contributions(matrix, check).sum(axis=1)

    def contributions(self, matrix, check):
        return np.column_stack([matrix * json.loads(self.text), np.zeros(len(matrix))])


def test_a_linear_model_is_saved_and_decides_with_reasons(tmp_path, monkeypatch):
    monkeypatch.setitem(MODEL_KINDS, "linear", Linear)
    model = Linear((Input("income", "number"), Input("debt", "number")), "[1, -2]")
    policy = Policy("cutoff", 0.5, "none", Cutoff(ModelScore(model), 0.5))
    saved = SavedPolicy(policy, ReadSchema(), StudyMetrics("", "", "", "test", Counts()))
    (tmp_path / "linear.fairpolicy").write_bytes(policy_bytes(saved))
    applicants = pd.DataFrame({"income": [3, 1, -2], "debt": [1, 1, 0]})
    decided = load_policy(tmp_path / "linear.fairpolicy").decide(applicants)
    assert decided.score.tolist() == pytest.approx(expit([1, -1, -2]))
    assert decided.approved.tolist() == [1, 0, 0]
    assert decided.reason_1[1:].tolist() == ["debt", "income"]
