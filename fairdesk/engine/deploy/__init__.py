"""A saved policy as SQL, PMML, a workbook and test cases, for a loan system."""
