"""From a table to the applicants of a study: their groups, outcomes, money, roles and split."""
