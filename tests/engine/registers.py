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
