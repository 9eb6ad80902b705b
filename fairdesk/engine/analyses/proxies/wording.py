"""The English wording of the messages of `proxies`, by key."""

WORDING = {
    "tab.proxies": "Proxies",
    "proxies.none": "No input could be tested as a proxy for {attribute}.",
    "reason.too_few_to_learn": 'Too few applicants are in "{group}", or outside it, to learn from.',
    "headline.proxy": "Without the protected inputs, the others still pick out {group:people} with an AUC of "
    '{auc:ratio}, where 0.5 is chance. "{input}" tells most ({alone:ratio}).',
    "headline.no_proxy": "The other inputs tell little or nothing of {attribute}: their best AUC together is "
    "{auc:ratio}, where 0.5 is chance.",
    "task.proxies": "Looking for proxies",
    "report.proxies": "The inputs that tell most about a group, each with the group that it tells best",
}
