"""The actions on a study, a project and its results."""
