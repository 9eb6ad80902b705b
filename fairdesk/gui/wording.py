"""The English wording of the messages of `gui`, by key."""

WORDING = {
    "lead.is_unjudged": "not judged, since it has no threshold",
    "heading.role.about": "What the study does with the column.",
    "use.selection.about": "The attribute only served to choose among policies. "
    "It is in neither training nor decision.",
    "draft.edges": "Give the numbers at which the bands begin, such as 35; 62.",
    "draft.recode": "Write each replacement as old = new, and part them with semicolons.",
    "window.no_display": 'There is no display for the window. Use "fairdesk run", which needs none.',
}
