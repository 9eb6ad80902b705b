"""Brings each catalogue into line with the source, and lists what is left to mend: `python -m tools.translations`."""

import ast
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, pofile

from fairdesk.engine.base.i18n import split_format, wording
from fairdesk.engine.study.profile import PROFILES, load_profile

ROOT = Path(__file__).resolve().parents[1]
CATALOGUES = sorted((ROOT / "resources" / "translations").glob("*.po"))
# Where the messages' templates are handed to `tr`.
TRANSLATOR = ROOT / "fairdesk" / "engine" / "base" / "i18n.py"


def source_templates() -> dict[str, list[str]]:
    """Each template, with the keys and the files that use it, which tell a translator what it is for."""
    uses = [(template, key) for key, template in wording().items()]
    for profile in map(load_profile, PROFILES):
        uses += [(text, f"profiles/{profile.name}.toml") for text in (profile.title, *profile.sources)]
    for path in (ROOT / "fairdesk").rglob("*.py"):
        name = path.relative_to(ROOT / "fairdesk").as_posix()
        for line, template in literals(path.read_text("utf-8")):
            if template is not None:
                uses.append((template, name))
            elif path != TRANSLATOR:
                raise ValueError(f"{name}, line {line}: `tr` takes a literal, or no catalogue can list it")
    templates: dict[str, list[str]] = {}
    for template, use in sorted(set(uses)):
        templates.setdefault(template, []).append(use)
    return templates


def literals(code: str) -> Iterator[tuple[int, str | None]]:
    """The line and the template of each call of `tr`. The template is None where it is computed."""

    def texts(node: ast.expr) -> list[str | None]:
        if isinstance(node, ast.IfExp):
            return [*texts(node.body), *texts(node.orelse)]
        return [node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None]

    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "tr":
            yield from ((node.lineno, text) for text in texts(node.args[0]))


def read(path: Path) -> Catalog:
    return pofile.read_po(io.BytesIO(path.read_bytes()), abort_invalid=True)


def in_line(catalogue: Catalog, templates: dict[str, list[str]]) -> bytes:
    """The file with those templates and no others. Whole lines and no line numbers keep its diffs small."""
    for stale in [each.id for each in catalogue if each.id and each.id not in templates]:
        del catalogue[stale]
    for template, uses in templates.items():
        entry = catalogue.get(template) or catalogue.add(template, "")
        # Babel takes "5% interval" for a printf format.
        entry.auto_comments, entry.flags = [", ".join(uses)], entry.flags & {"fuzzy"}
    written = io.BytesIO()
    pofile.write_po(written, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    return written.getvalue().rstrip() + b"\n"


def faults(catalogue: Catalog, templates: dict[str, list[str]]) -> Iterator[str]:
    worded = {str(each.id): "" if each.fuzzy else str(each.string or "") for each in catalogue if each.id}
    yield from (f"stale: {template!r}" for template in worded if template not in templates)
    for template in templates:
        if not (translation := worded.get(template)):
            yield f"untranslated: {template!r}"
        elif _fields(translation) != _fields(template):
            yield f"other fields: {template!r}"
        elif _has_access_key(translation) != _has_access_key(template):
            yield f"access key: {template!r}"


def _fields(template: str) -> set[tuple[str, str]] | None:
    """Names and formats, whatever words a language makes agree with them. None if the braces do not pair."""
    try:
        found = [(name, spec or "") for _, name, spec, _ in Formatter().parse(template) if name is not None]
    except ValueError:
        return None
    shown = set()
    for name, spec in found:
        format, forms = split_format(spec) if spec.count("|") == 1 else (spec, ())
        if format or not forms or "#" in spec:
            shown.add((name, format or "count" * bool(forms)))
    # Words that agree with a figure need that figure.
    return shown if {name for name, _ in shown} == {name for name, _ in found} else None


def _has_access_key(text: str) -> bool:
    return bool(re.search(r"&\w", text))


def main() -> int:
    templates, found = source_templates(), []
    for path in CATALOGUES:
        path.write_bytes(in_line(read(path), templates))
        found += [f"{path.name}: {fault}" for fault in faults(read(path), templates)]
    print(*found or [f"{len(templates)} templates, all translated."], sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
