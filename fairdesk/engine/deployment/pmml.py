"""A policy as PMML 4.4: a Scorecard with its reasons, or a MiningModel of trees, chained after its reach."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, indent, tostring

from fairdesk.engine.base import Translator, say
from fairdesk.engine.deployment.plan import ROUNDER, Field, Plan, Reason, Sum, Value, reasons_of
from fairdesk.engine.exhibits.document import printable
from fairdesk.engine.policies.models.scorecard import DECIMALS, Bin, Bins, Scorecard
from fairdesk.engine.policies.models.trees import ZERO, ZERO_IS_MISSING, Tree, TreeSplit
from fairdesk.engine.policies.saved import REASON_COLUMNS
from fairdesk.engine.policies.scores import MOST_REASONS
from fairdesk.engine.study.cells import cell_key
from fairdesk.version import __version__

_TOTAL, _EMPTY, _NO_TEXT = "fairdesk_total", "fairdesk_empty", "fairdesk_no_text"
_REASON, _INCOMPLETE = "fairdesk_reason", "fairdesk_incomplete"
_OPERATORS = {">": "greaterThan", ">=": "greaterOrEqual", "<": "lessThan", "<=": "lessOrEqual"}
_IN_TURN = ("missing", "values", "range", "other")
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"


def pmml_bytes(plan: Plan, description: str, translator: Translator) -> bytes:
    header = _tag("Header", _tag("Application", name="FairDesk", version=__version__), description=description)
    texts = {each.name for each in plan.fields if not each.is_number or each.words}
    columns = [_tag("DataField", name=plan.heading(name), **_typed(name not in texts)) for name in plan.saved.columns]
    blanks = [_apply("isMissing", _ref(_read_name(each))) for each in plan.application]
    derived = [_tag("DerivedField", _constant(None), name=_NO_TEXT, **_typed(False))]
    derived += [field for each in plan.fields for field in _derived(each, plan.heading(each.name), each.name in texts)]
    never = _apply("equal", _constant(0), _constant(1))
    empty = _apply("and", *blanks) if len(blanks) > 1 else next(iter(blanks), never)
    derived.append(_tag("DerivedField", _flag(empty), name=_EMPTY, **_typed(True)))
    for place, own in enumerate(plan.sums):
        # As a field, since pypmml cannot read a text's constant in an output.
        reason = plan.reason(own.fields[0]) if own.corrected or len(own.fields) == 1 else "floor"
        named = _tag("DerivedField", _constant(reason), name=f"{_REASON}_{place}", **_typed(False))
        derived += [named] if place else []
        derived += _reasons(plan, place, translator) if plan.gives_reasons else []
    incomplete = _constant(translator.render(say("refusal.incomplete")))
    derived.append(_tag("DerivedField", incomplete, name=_INCOMPLETE, **_typed(False)))
    fields = _tag("DataDictionary", *columns, numberOfFields=len(columns)), _tag("TransformationDictionary", *derived)
    model = _chain(plan) if plan.sums[1:] else _model(plan, 0)
    root = _tag("PMML", header, *fields, model, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    indent(root, " ")
    content: bytes = tostring(root, "UTF-8", xml_declaration=True)
    return content


def _tag(tag: str, /, *children: Element, **attributes: object) -> Element:
    element = Element(tag, {key: printable(str(value)) for key, value in attributes.items()})
    element.extend(children)
    return element


def _typed(is_number: bool) -> dict[str, str]:
    optype, kind = ("continuous", "double") if is_number else ("categorical", "string")
    return {"optype": optype, "dataType": kind}


def _apply(function: str, *arguments: Element) -> Element:
    return _tag("Apply", *arguments, function=function)


def _flag(condition: Element) -> Element:
    return _apply("if", condition, _constant(1), _constant(0))


def _ref(name: str) -> Element:
    return _tag("FieldRef", field=name)


def _constant(value: Value) -> Element:
    if value is None:
        return _tag("Constant", missing="true")
    if isinstance(value, str):
        # As an attribute: pypmml cuts an element's text at an ampersand or a bracket.
        return _tag("FieldRef", field=_NO_TEXT, mapMissingTo=value)
    constant = _tag("Constant", dataType="double")
    constant.text = str(value)
    return constant


def _read_name(field: Field) -> str:
    return f"fairdesk_read({field.alias})"


def _used_name(field: Field) -> str:
    return _read_name(field) if field.blank is None and field.missing is None else f"fairdesk_filled({field.alias})"


def _replaced(name: str, changes: Mapping[str, Value] | Mapping[float, Value], otherwise: Element) -> Element:
    for new in dict.fromkeys(changes.values()):
        among = _apply("isIn", _ref(name), *(_constant(old) for old, own in changes.items() if own == new))
        otherwise = _apply("if", among, _constant(new), otherwise)
    return otherwise


def _derived(field: Field, heading: str, is_text: bool) -> Iterable[Element]:
    """The steps of a `Field`, each as a derived field."""

    def step(name: str, expression: Element, is_number: bool = field.is_number) -> Element:
        return _tag("DerivedField", expression, name=name, **_typed(is_number))

    text, number, read = f"fairdesk_text({field.alias})", heading, _read_name(field)
    if is_text:
        # JPMML throws where `lowercase` meets a missing value.
        cleaned = _apply("lowercase", _tag("FieldRef", field=heading, mapMissingTo=" "))
        for old, new in field.changes:
            cleaned = _apply("replace", cleaned, _constant(old), _constant(new)) if old.strip() else cleaned
        cleaned = _apply("replace", cleaned, _constant(r"[\s\u00a0]+"), _constant(" "))
        cleaned = _apply("trimBlanks", cleaned)
        if field.has_codes:
            cleaned = _apply("replace", cleaned, _constant(r"^(-?\d+)(?:\.0*|(\.\d*[1-9])0+)$"), _constant("$1$2"))
        yield step(text, cleaned, False)
    if field.is_number and is_text:
        yield step(number := f"fairdesk_number({field.alias})", _apply("if", _matches(text, _NUMBER), _ref(text)))
    filled = _apply("if", _matches(text, "."), _ref(text))
    value = _replaced(number, field.numbers, _ref(number)) if field.is_number else filled
    yield step(read, _replaced(text, field.words, value))
    if field.missing is not None:
        yield step(_used_name(field), _replaced(read, {field.missing: None}, _ref(read)))
    elif field.blank is not None:
        known = _ref(read)
        if field.unseen is not None:
            among = _apply("isIn", _ref(read), *map(_constant, field.input.categories))
            known = _apply("if", among, _ref(read), _constant(field.unseen))
        yield step(_used_name(field), _apply("if", _apply("isMissing", _ref(read)), _constant(field.blank), known))


def _matches(name: str, pattern: str) -> Element:
    return _apply("matches", _ref(name), _constant(pattern))


def _schema(plan: Plan, *earlier: str) -> Element:
    names = (*map(plan.heading, plan.saved.columns), *earlier)
    return _tag("MiningSchema", *(_tag("MiningField", name=x, invalidValueTreatment="asMissing") for x in names))


def _reasons(plan: Plan, place: int, translator: Translator) -> Iterator[Element]:
    """A sum's reasons, in order, as derived fields. PMML's own reason codes cannot name a blank, or stop short."""

    def loss(reason: Reason) -> Element:
        return _ref(f"fairdesk_loss({reason.field.alias})")

    def points(field: Field, bins: Bins) -> Element:
        *others, last = sorted(bins, key=lambda each: _IN_TURN.index(each.kind))
        name, found = _read_name(field), _constant(last.points)
        for each in reversed(others):
            values = (_constant(float(x) if field.is_number else cell_key(x)) for x in each.values)
            tests = [_apply(_OPERATORS[sign], _ref(name), _constant(edge)) for sign, edge in each.limits]
            tests = tests or [_apply("isIn" if each.values else "isMissing", _ref(name), *values)]
            found = _apply("if", _apply("and", *tests) if tests[1:] else tests[0], _constant(each.points), found)
        return found

    own = plan.sums[place]
    reasons, ranks = reasons_of(plan, own, translator), []
    for at, each in enumerate(reasons if own.card and not own.corrected else ()):
        assert own.card
        ends = [_constant(each.best), points(each.field, own.card.bins[at])][:: 1 if own.higher_is_better else -1]
        yield _tag("DerivedField", _apply("-", *ends), name=loss(each).attrib["field"], **_typed(True))
    for at, each in enumerate(() if own.corrected else reasons):
        others = ((">=" if x < at else ">", other) for x, other in enumerate(reasons) if x != at)
        ahead = (_flag(_apply(_OPERATORS[sign], loss(other), loss(each))) for sign, other in others)
        loses = _apply("greaterThan", loss(each), _constant(0))
        ranks.append(f"fairdesk_rank({each.field.alias})")
        ranked = _apply("if", loses, _apply("sum", _constant(1), _constant(0), *ahead), _constant(0))
        yield _tag("DerivedField", ranked, name=ranks[-1], **_typed(True))
    for rank in range(1, MOST_REASONS + 1):
        said = _constant(translator.render(say("refusal.cutoff")) if rank == 1 and reasons else None)
        for at, each in enumerate(reasons if ranks or rank == 1 else ()):
            is_blank = _apply("isMissing", _ref(_read_name(each.field)))
            text = _apply("if", is_blank, _constant(each.if_blank), _constant(each.text))
            said = _apply("if", _apply("equal", _ref(ranks[at]), _constant(rank)), text, said) if ranks else text
        yield _tag("DerivedField", said, name=f"{_REASON}_{place}_{rank}", **_typed(False))


def _passes_name(place: int) -> str:
    return f"fairdesk_reach_{place}"


def _chain(plan: Plan) -> Element:
    """Each condition of the reach, and last the policy's own model, which reads their results and gives the chain's."""
    segments = (_tag("Segment", _tag("True"), _model(plan, place)) for place in (*range(1, len(plan.sums)), 0))
    chain = _tag("Segmentation", *segments, multipleModelMethod="modelChain")
    return _tag("MiningModel", _schema(plan), chain, modelName=plan.saved.name, functionName="regression")


def _model(plan: Plan, place: int) -> Element:
    own, earlier = plan.sums[place], () if place else map(_passes_name, range(1, len(plan.sums)))
    head = _schema(plan, *earlier), _tag("Output", *_outputs(plan, place))
    model = _scorecard(own, own.card, *head) if own.card else _trees(plan, own, *head)
    name = _passes_name(place) if place else printable(plan.saved.name)
    model.attrib |= {"modelName": name, "functionName": "regression"}
    return model


def _outputs(plan: Plan, place: int) -> Iterator[Element]:
    def output(name: str, expression: Element, kind: str) -> Element:
        types = {"optype": "continuous" if kind == "double" else "categorical", "dataType": kind}
        return _tag("OutputField", expression, name=plan.output_name(name), feature="transformedValue", **types)

    own, name = plan.sums[place], f"{_TOTAL}_{place}" if place else _TOTAL
    yield _tag("OutputField", name=name, feature="predictedValue", isFinalResult="false", **_typed(True))
    total, complete = _ref(name), _apply("equal", _ref(_EMPTY), _constant(0))
    if own.is_rounded:
        scale, rounder = _constant(10.0**DECIMALS), _constant(ROUNDER)
        total = _apply("/", _apply("-", _apply("+", _apply("*", total, scale), rounder), rounder), scale)
    if own.corrected:
        complete = _apply("and", complete, _apply("isNotMissing", _ref(_read_name(own.corrected))))
    passes = _apply("greaterOrEqual" if own.higher_is_better else "lessThan", total, _constant(own.cutoff))
    conditions = () if place else range(1, len(plan.sums))
    reach = {at: _apply("equal", _ref(_passes_name(at)), _constant(1)) for at in conditions}
    approved = _flag(_apply("and", complete, passes, *reach.values()))
    yield output(_passes_name(place) if place else "approved", approved, "integer")
    if place:
        return
    chance = _apply("/", _constant(1), _apply("+", _constant(1), _apply("exp", _apply("-", _constant(0), total))))
    yield output("score", _apply("if", complete, total if own.card else chance), "double")
    for rank, column in enumerate(REASON_COLUMNS if plan.gives_reasons else (), 1):
        said = _ref(_NO_TEXT)
        for at, passed in reversed(({0: _apply("and", complete, passes)} | reach).items()):
            said = _apply("if", passed, said, _ref(f"{_REASON}_{at}_{rank}"))
        is_empty = _apply("equal", _ref(_EMPTY), _constant(1))
        or_incomplete = _apply("if", is_empty, _ref(_INCOMPLETE if rank == 1 else _NO_TEXT), said)
        yield output(column, or_incomplete if plan.names_incomplete else said, "string")
    failed = _constant(None)
    for at, passed in reversed(reach.items()):
        failed = _apply("if", passed, failed, _ref(f"{_REASON}_{at}"))
    yield from [output("out_of_reach", failed, "string")] if reach else []


def _test(name: str, operator: str, value: Value = None) -> Element:
    return _tag("SimplePredicate", field=name, operator=operator, **({} if value is None else {"value": value}))


def _joined(operator: str, tests: Sequence[Element]) -> Element:
    if len(tests) < 2:
        return tests[0] if tests else _tag("True" if operator == "and" else "False")
    return _tag("CompoundPredicate", *tests, booleanOperator=operator)


def _among(name: str, values: Iterable[Value]) -> Element:
    """Not a set's array, whose quoting readers disagree on."""
    return _joined("or", [_test(name, "equal", value) for value in values])


def _scorecard(own: Sum, card: Scorecard, *head: Element) -> Element:
    inputs = _tag("Characteristics", *(_characteristic(own, *x) for x in zip(own.fields, card.bins, strict=True)))
    return _tag("Scorecard", *head, inputs, initialScore=card.base, useReasonCodes="false")


def _characteristic(own: Sum, field: Field, bins: Bins) -> Element:
    def attribute(each: Bin) -> Element:
        if field is own.corrected and each.kind != "missing":
            value = _tag("ComplexPartialScore", _apply("+", _ref(name), _constant(each.points)))
            return _tag("Attribute", predicate(each), value)
        return _tag("Attribute", predicate(each), partialScore=each.points)

    def predicate(each: Bin) -> Element:
        if each.kind == "missing":
            return _test(name, "isMissing")
        if each.values:
            return _among(name, (float(x) if field.is_number else cell_key(x) for x in each.values))
        return _joined("and", [_test(name, _OPERATORS[sign], edge) for sign, edge in each.limits])

    name, in_turn = _read_name(field), sorted(bins, key=lambda each: _IN_TURN.index(each.kind))
    return _tag("Characteristic", *map(attribute, in_turn), name=field.name)


def _trees(plan: Plan, own: Sum, *head: Element) -> Element:
    def segment(tree: Tree) -> Element:
        root, schema = _node(tree, 0 if tree.splits else -1, _tag("True"), own.fields), _schema(plan)
        return _tag("Segment", _tag("True"), _tag("TreeModel", schema, root, functionName="regression"))

    return _tag("MiningModel", *head, _tag("Segmentation", *map(segment, own.trees), multipleModelMethod="sum"))


def _node(tree: Tree, node: int, predicate: Element, fields: Sequence[Field]) -> Element:
    if node < 0:
        return _tag("Node", predicate, score=tree.leaves[~node])
    split = tree.splits[node]
    left = _node(tree, split.left, _goes_left(split, fields[split.input]), fields)
    return _tag("Node", predicate, left, _node(tree, split.right, _tag("True"), fields))


def _goes_left(split: TreeSplit, field: Field) -> Element:
    name = _used_name(field)
    if split.is_categorical:
        return _among(name, (key for code, key in enumerate(field.input.categories) if code in split.categories))
    test = _test(name, "lessOrEqual", split.threshold)
    if split.flags & ZERO_IS_MISSING:
        zero = _joined("and", [_test(name, "greaterOrEqual", -ZERO), _test(name, "lessOrEqual", ZERO)])
        other = _joined("or", [_test(name, "lessThan", -ZERO), _test(name, "greaterThan", ZERO)])
        test = _joined("or", [test, zero]) if split.missing_goes_left else _joined("and", [test, other])
    return _joined("or", [_test(name, "isMissing"), test]) if split.missing_goes_left else test
