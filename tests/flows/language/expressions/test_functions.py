import pytest

from flows.language.expressions.evaluation import EvaluationError, judge, render
from flows.language.expressions.parser import parse_condition, parse_template
from flows.language.json_values import read_json, scope_of

VALUES = '{"steps.a.json.l": ["prod-eu", 10, 1.50], "item.l": ["prod-eu"], "inputs.t": "[1, 2]", "inputs.w": "Größe"}'
SCOPE = scope_of(read_json(VALUES))


def value(expression):
    template, mistakes = parse_template(f"${{{{ {expression} }}}}")
    assert not mistakes
    return render(template, SCOPE)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("length(steps.a.json.l)", "3"),
        ("length(item.l)", "1"),
        ("length(inputs.t)", "6"),
        ("length(fromJSON(inputs.t))", "2"),
        ("length(inputs.none)", "0"),
        ("fromJSON(inputs.t).1", "2"),
        ('fromJSON(\'{"a": {"b": 1.10}}\').a.b', "1.10"),
        ("fromJSON(inputs.none).a || 'none'", "none"),
        ("toJSON(inputs.t)", '"[1, 2]"'),
        ("toJSON(steps.a.json.l)", '["prod-eu",10,1.50]'),
        ("toJSON(inputs.none)", "null"),
        ("toJSON(inputs.none || 5)", "5"),
        ("toJSON(007)", '"007"'),
        ("toJSON(1 < 2)", "true"),
        ("join(steps.a.json.l)", "prod-eu,10,1.50"),
        ("join(steps.a.json.l, ' | ')", "prod-eu | 10 | 1.50"),
        ("join(inputs.none)", ""),
        ("lower(inputs.w)", "größe"),
        ("upper(inputs.w)", "GRÖSSE"),
        ("startsWith(inputs.w, 'Gr') && !startsWith(inputs.w, 'gr') && endsWith(inputs.w, 'e')", "true"),
        ("contains(steps.a.json.l, 10) && !contains(steps.a.json.l, 'prod')", "true"),
        ("contains(item.l, 'prod') && !contains(fromJSON(item.l), 'prod')", "true"),
        ("formatDate('2026-01-31T23:30:00Z', '%Y/%m/%d %H%%')", "2026/01/31 23%"),
        ("formatDate('2026-01-31T23:30:00Z', '%d %b %H:%M', 'Europe/Paris')", "01 Feb 00:30"),
        ("formatDate('2026-01-31', '%d', 'America/Lima')", "31"),
        ("formatDate(1769902200, '%Y-%m-%d %s')", "2026-01-31 1769902200"),
        ("formatDate(inputs.none, '%Y')", ""),
        ("toJSON(formatDate(null, '%Y'))", "null"),
    ],
)
def test_value(expression, expected):
    assert value(expression) == expected


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("fromJSON(inputs.w)", "`fromJSON` has no answer. JSON is malformed"),
        ("join(inputs.t)", "It takes a list"),
        ("formatDate('soon', '%Y')", "It takes a date"),
        ("formatDate('2026-01-31', 'YYYY-MM-DD')", "codes such as"),
        ("formatDate('2026-01-31', '%9999999Y')", "codes such as"),
        ("formatDate('2026-01-31', '%Y', '../Mars')", "time zone"),
        ("toJSON(" * 30 + "1" + ")" * 30, "longer than 1 MiB"),
    ],
)
def test_no_answer(expression, cause):
    with pytest.raises(EvaluationError, match=cause):
        value(expression)


@pytest.mark.parametrize(
    "condition", ["length(inputs.none) > 0", "startsWith(inputs.w, 'gr')", "contains(steps.a.json.l, 'PROD-EU')"]
)
def test_an_approval_would_be_asked_in_doubt(condition):
    verdict = judge(parse_condition(condition), SCOPE)
    assert not verdict.holds
    assert verdict.doubt


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("toJson(1)", "There is no function `toJson`. Did you mean `toJSON`?"),
        ("lower(1, 2)", "Expected the `)` of `lower(text)` here, not `,`."),
        ("formatDate(1)", "Expected `,` and the second argument of `formatDate` here, not `)`."),
    ],
)
def test_mistake(expression, message):
    assert [each.message for each in parse_template(f"${{{{ {expression} }}}}")[1]] == [message]


@pytest.mark.parametrize("expression", ["fromJSON(secrets.A).token", "lower('' || secrets.A)", "upper(secrets.A)"])
def test_no_function_turns_a_secret_into_what_masking_would_miss(expression):
    [mistake] = parse_template(f"${{{{ {expression} }}}}")[1]
    assert (mistake.code, "would not be masked" in mistake.message) == ("misplaced-secret", True)


@pytest.mark.parametrize("expression", ["secrets['A']", "vars['A']", "steps['a'].json", "item['a']b", "item[inputs.a]"])
def test_brackets_stand_only_in_a_path_into_json(expression):
    [mistake] = parse_template(f"${{{{ {expression} }}}}")[1]
    assert mistake.message.startswith("Brackets only pick from JSON")


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity"])
def test_a_number_that_json_lacks_is_named(number):
    with pytest.raises(EvaluationError, match="JSON has no NaN or Infinity"):
        value(f"fromJSON('[1, {number}]')")
