"""The examiner's regressions."""
