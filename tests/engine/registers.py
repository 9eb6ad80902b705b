"""A made-up HMDA register. The fields' places are those of the CFPB's filing instructions, counted from 1."""

import numpy as np

LEI = "MADEUP00000000000001"
# Those of a white man of 40, alone, who is not Hispanic and has a first-lien loan to buy his home.
USUAL = {1: 2, 2: LEI, 4: 20250110, 5: 1, 6: 1, 7: 2, 8: 1, 9: 1, 10: 250000, 11: 1, 12: 20250220, 15: "CA"}
USUAL |= {19: 2, 25: 5, 33: 5, 41: 8, 51: 1, 52: 5, 55: 40, 56: 9999, 57: 90, 59: 0.5, 61: 1, 62: 720, 63: 9999}
USUAL |= {68: 10, 80: 35, 81: 80, 82: 360, 95: "NA", 102: 1, 108: 2, 109: 2, 110: 2}


def application(number, changes):
    fields = USUAL | {3: f"{LEI}{number:07}"} | changes
    return "|".join(str(fields.get(place, "")) for place in range(1, 111))


def register(*applications, stated=None):
    sheet = f"1|Made-up Bank|2025|4|A|555|a@b|1 St|X|CA|90001|9|{stated or len(applications)}|00-0000000|{LEI}"
    return "\n".join([sheet, *(application(*each) for each in enumerate(applications))]) + "\n"


def overcharging(rows=600):
    """A third are Black, and pay half a point more. Scores under 660 are denied for credit history, as are 1 in 20."""
    draw, applications = np.random.default_rng(0), []
    for number in range(rows):
        score, black = int(draw.normal(720, 50)), number % 3 == 0
        spread = round(0.5 * black + (800 - score) / 200 + draw.normal(0, 0.1), 3)
        fields = {33: 3 if black else 5, 51: 1 + number % 2, 62: score, 59: spread, 95: 1000 + number % 4}
        applications.append(fields | ({11: 3, 59: "NA", 68: 3} if score < 660 or draw.random() < 0.05 else {}))
    return applications


def _coded(share, code, other):
    return share, lambda flag, draw: np.where(flag, str(code), str(other))


def _number(usual, shift, spread):
    return 0.5, lambda flag, draw: np.round(usual + shift * flag + draw.normal(0, spread, len(flag))).astype(int)


def _dated(first, second):
    return 0.5, lambda flag, draw: np.where(flag, second, first) + draw.integers(1, 28, len(flag))


# By field: its place, the usual share of applications on its worse side, and its cells.
UNDERWRITTEN = {
    "application_date": (4, *_dated(20250100, 20250600)),
    "activity_year": (12, *_dated(20250700, 20260700)),
    "loan_type": (5, *_coded(0.2, 2, 1)),
    "loan_purpose": (6, *_coded(0.3, 32, 1)),
    "preapproval": (7, *_coded(0.7, 2, 1)),
    "construction_method": (8, *_coded(0.06, 2, 1)),
    "occupancy_type": (9, *_coded(0.1, 3, 1)),
    "loan_amount": (10, *_number(350_000, -150_000, 30_000)),
    "state_code": (15, *_coded(0.3, "MS", "CA")),
    "income": (57, *_number(120, -50, 10)),
    "lien_status": (61, *_coded(0.1, 2, 1)),
    "co_applicant_credit_score": (63, *_number(750, -90, 15)),
    "applicant_credit_score_type": (64, *_coded(0.2, 6, 1)),
    "prepayment_penalty_term": (79, *_coded(0.1, 36, "NA")),
    "debt_to_income_ratio": (80, *_number(30, 14, 3)),
    "loan_to_value_ratio": (81, *_number(72, 18, 3)),
    "loan_term": (82, *_coded(0.7, 360, 180)),
    "intro_rate_period": (83, *_coded(0.15, 60, "NA")),
    "balloon_payment": (84, *_coded(0.05, 1, 2)),
    "interest_only_payment": (85, *_coded(0.05, 1, 2)),
    "negative_amortization": (86, *_coded(0.03, 1, 2)),
    "other_nonamortizing_features": (87, *_coded(0.03, 1, 2)),
    "property_value": (88, *_number(500_000, -200_000, 40_000)),
    "manufactured_home_secured_property_type": (89, *_coded(0.04, 2, 3)),
    "manufactured_home_land_property_interest": (90, *_coded(0.04, 3, 5)),
    "total_units": (91, *_coded(0.08, 3, 1)),
    "submission_of_application": (93, *_coded(0.25, 2, 1)),
    "initially_payable_to_institution": (94, *_coded(0.1, 2, 1)),
    "aus_1": (96, *_coded(0.3, 2, 1)),
    "aus_result_1": (102, *_coded(0.15, 3, 1)),
    "reverse_mortgage": (108, *_coded(0.02, 1, 2)),
    "open_end_line_of_credit": (109, *_coded(0.05, 1, 2)),
    "business_or_commercial_purpose": (110, *_coded(0.03, 1, 2)),
}


def blind_lender(rows, seed, field=None, overcharge=0.0):
    """A register in which every field varies. The lender goes by the score and by `field`, and never by the group.

    Black and Hispanic applicants score lower, are on the worse side of `field` at six times the odds, and pay the
    `overcharge` in points. Most of the Hispanic ones are White.
    """
    draw = np.random.default_rng(seed)
    group = draw.choice(["white", "black", "hispanic", "asian"], rows, p=[0.62, 0.15, 0.16, 0.07])
    minority, couple = np.isin(group, ["black", "hispanic"]), draw.random(rows) < 0.4
    race, ethnicity = np.select([group == "black", group == "asian"], [3, 2], 5), np.where(group == "hispanic", 1, 2)
    sex, score = draw.integers(1, 3, rows), np.round(draw.normal(735 - 25 * minority, 45)).astype(int)
    cells = {19: ethnicity, 33: race, 51: sex, 55: draw.integers(22, 80, rows), 62: score}
    cells |= {25: np.where(couple, ethnicity, 5), 41: np.where(couple, race, 8), 52: np.where(couple, 3 - sex, 5)}
    risk = (720 - score) / 45
    for name, (place, share, written) in UNDERWRITTEN.items():
        odds = share / (1 - share) * np.where(minority & (name == field), 6, 1)
        worse = draw.random(rows) < odds / (1 + odds)
        cells[place] = written(worse, draw)
        risk = risk + 1.5 * (worse - share) * (name == field) * np.where(couple | (place != 63), 1, 0)
    cells[63] = np.where(couple, cells[63], 9999)
    denied = draw.random(rows) < 1 / (1 + np.exp(2 - risk))
    spread = np.round(0.6 + 0.25 * risk + overcharge * minority + draw.normal(0, 0.25, rows), 3)
    cells |= {11: np.where(denied, 3, 1), 59: np.where(denied, "NA", spread.astype(str)), 68: np.where(denied, 3, 10)}
    return register(
        *(dict(zip(cells, line, strict=True)) for line in zip(*(x.tolist() for x in cells.values()), strict=True))
    )
