import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.portfolio.roles import Roles, assign_roles, looks_like_id
from fairdesk.engine.reading.table import Column
from fairdesk.engine.study.profile import load_profile
from tests.engine.applicants import column_of, study_of, table_of

RANDOM = np.random.default_rng(0)
INCOMES = RANDOM.choice(np.arange(20_000, 200_000), 300, replace=False)


def roles_of(names, extra=None, **settings):
    columns = {name: [1, 2, 2] * 10 for name in ["group", "approved", *names]} | (extra or {})
    return assign_roles(study_of(**settings), table_of(columns), load_profile("us-ecoa"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", np.arange(1, 501)),
        ("x", RANDOM.permutation(500)),
        ("x", RANDOM.choice(100_000, 5000, replace=False)),
        ("x", np.cumsum(RANDOM.integers(1, 900, 300))[::-1]),
        ("x", 40_000_000 + RANDOM.choice(10_000_000, 300, replace=False)),
        ("x", [f"L-{n}" for n in range(300)]),
        ("N° dossier", INCOMES),
        ("SK_ID_CURR", INCOMES),
        ("balance_id", np.arange(300)),
        ("id", [3, 1, 2]),
        *((name, np.repeat(INCOMES, 3)) for name in ("customerID", "customerid", "Account Number", "numéro de client")),
    ],
)
def test_ids(name, values):
    assert looks_like_id(column_of(values, name))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", INCOMES),
        ("x", np.sort(RANDOM.random(300))),
        ("MonthlyIncome", np.sort(INCOMES)),
        ("loan_amount", 1_000_000 + 10 * INCOMES),
        ("age", np.arange(20, 60)),
        ("product_id", RANDOM.integers(1, 6, 300)),
        ("num_accounts", RANDOM.integers(0, 90, 300)),
        ("Num_Loan", RANDOM.integers(0, 9, 300)),
        ("paid", np.repeat(INCOMES, 3)),
        ("job", [f"trade {n % 60}" for n in range(300)]),
    ],
)
def test_inputs_that_are_no_ids(name, values):
    assert not looks_like_id(column_of(values, name))


@pytest.mark.parametrize(
    ("file", "options", "ids"),
    [
        ("give_me_some_credit.csv.gz", {}, ["Unnamed: 0"]),
        ("adult.csv.gz", {}, []),
        ("hmda_approvals.csv.gz", {}, []),
        ("hmeq.csv", {}, []),
        ("bankloan_fr.csv", {"sep": ";", "decimal": ","}, []),
        ("credito_pt.csv", {"sep": ";", "encoding": "cp1252"}, []),
        ("spain_credit_scoring.csv", {}, []),
    ],
)
def test_public_files_raise_no_false_alarm(shared, file, options, ids):
    frame = pd.read_csv(shared / "data" / file, low_memory=False, **options)
    for rows in (frame, frame.sample(500, random_state=0).sort_index()):
        columns = [
            Column(name, "number", cells.to_numpy(float))
            if pd.api.types.is_numeric_dtype(cells)
            else Column(name, "text", text=pd.Categorical(cells))
            for name, cells in rows.items()
        ]
        assert [column.name for column in columns if looks_like_id(column)] == ids


def test_a_column_with_a_job_is_in_no_model():
    roles, warnings = roles_of(
        ["file", "n", "repaid", "fico", "apr", "margin", "part", "branch", "amount", "ltv", "product", "veteran"],
        data={"id": "file", "weight": "n", "segment": "product"},
        outcome={"column": "REPAID", "good": 1},
        existing={"decision": "approved", "approved": 1, "score": "fico", "price": "apr", "controls": "ltv"},
        money={"gain": "margin", "amount": "amount"},
        split={"column": "part"},
        model={"exclude": "branch", "protected": "veteran", "allow": ["repaid", "branch", "veteran"]},
    )
    assert roles.blind == ("amount", "ltv", "product")
    assert roles.full == ("amount", "group", "ltv", "product", "veteran")
    assert (roles.protected, warnings) == (("group", "veteran"), [])


def test_what_is_kept_out_unasked_is_told():
    extra = {
        "row": range(30),
        "opened": Column("opened", "date", np.arange(30.0)),
        "flat": [7] * 30,
        "void": [None] * 30,
    }
    roles, warnings = roles_of(["income", "marital.status", "age_of_account"], extra, model={"allow": "age_of_account"})
    assert roles.blind == ("age_of_account", "income")
    assert roles.having("constant") == ("flat", "void")
    assert {warning.key: warning.values["columns"] for warning in warnings} == {
        "inputs.named_protected": ("marital.status",),
        "inputs.id_like": ("row",),
        "inputs.date": ("opened",),
    }


def test_an_attribute_that_is_let_in_stays_protected():
    roles, [warning] = roles_of(["income"], model={"allow": "group"})
    assert (roles.blind, roles.protected, warning.key) == (("group", "income"), ("group",), "inputs.attribute_allowed")


def test_a_misspelt_column_names_its_setting():
    with pytest.raises(FairDeskError, match='"income"') as caught:
        roles_of(["income"], model={"exclude": "incom"})
    assert caught.value.setting == "model.exclude"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["case"], "case"),
        (["row"], "row"),
        (["case", "Unnamed: 0"], "case"),
        (["phone", "loan_no", "customer_id"], "loan_no"),
        (["phone", "ssn"], None),
        ([], None),
    ],
)
def test_the_likely_id_is_the_only_one_or_the_first_that_is_headed_as_one(names, expected):
    assert Roles(dict.fromkeys(names, "id_like") | {"income": "input"}).id == expected
