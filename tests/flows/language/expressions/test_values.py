import pytest

from flows.language.expressions.evaluation import EvaluationError, evaluate, judge, render
from flows.language.expressions.mistakes import ExpressionError
from flows.language.expressions.parser import parse_condition, parse_template

SCOPE = {"inputs.size": "12", "inputs.blank": "", "inputs.price": "3,50", "steps.unit-tests.outputs.rate": "0.75"}


def value_of(source):
    return evaluate(parse_condition(source).expression, SCOPE)


def filled(source, scope=SCOPE):
    template, mistakes = parse_template(source)
    assert mistakes == ()
    return render(template, scope)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        # Numbers compare as exact decimals.
        ("inputs.size > 3", True),
        ("'007' == 7.0", True),
        ("1e3 == '1000'", True),
        ("-0 == 0", True),
        ("-2<-1", True),
        ("0.30000000000000000000000000000001 > 0.3", True),
        ("9007199254740993 != 9007199254740992", True),
        ("1e999 > 1e998", True),
        ("steps.unit-tests.outputs.rate <= 0.75", True),
        # Anything else compares as text.
        ("'v12' > 'v3'", False),
        ("'0x10' == 16", False),
        ("'1_000' == 1000", False),
        ("'1e1000' == '10e999'", False),
        ("'+1' == 1", False),
        ("' 1' == 1", True),
        ("'nan' == 'nan'", True),
        ("'' == 0", False),
        ("true == 'true'", True),
        ("true == 1", False),
        # Null is empty text, with no place in an order.
        ("inputs.absent == ''", True),
        ("inputs.absent != 0", True),
        ("inputs.absent <= 1", False),
        ("inputs.absent >= null", False),
        # `&&` and `||` give the operand that decided.
        ("inputs.blank || 'none'", "none"),
        ("inputs.size || 'none'", "12"),
        ("inputs.size && 'big'", "big"),
        ("inputs.absent && 'big'", None),
        ("0 || '' || 'false'", "false"),
        # Binding.
        ("'a' || 'b' && ''", "a"),
        ("('a' || 'b') && ''", ""),
        ("!'a' == 'b'", False),
        ("!('a' == 'b')", True),
        ("1 == 1 && 2", "2"),
        ("!!inputs.size", True),
        # Text.
        ("contains('Release notes', 'notes')", True),
        ("contains('Release notes', 'release')", False),
        ("contains(inputs.absent, 'a')", False),
        ("contains(1.50, 50)", True),
        ("'o''clock'", "o'clock"),
        ('"say ""hi"""', 'say "hi"'),
        (r"'C:\new'", r"C:\new"),
        ("'${{'", "${{"),
        ("  ${{\n inputs.size\n}}\n", "12"),
    ],
)
def test_value(source, value):
    assert value_of(source) == value


@pytest.mark.parametrize("source", ["false", "null", "''", "'false'", "0", "'0'"])
def test_six_values_are_false(source):
    assert value_of(f"!{source}") is True


@pytest.mark.parametrize("source", ["'False'", "'0.0'", "'00'", "' '", "'null'", "'no'"])
def test_their_lookalikes_are_true(source):
    assert value_of(f"!{source}") is False


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("", ""),
        ("$HOME ${PWD} {{ a }} }}", "$HOME ${PWD} {{ a }} }}"),
        ("${{1.50}}/${{ true }}/${{ null }}/${{ 1 > 2 }}", "1.50/true//false"),
        ("${{ '${{' }} a ${{ '}}' }}", "${{ a }}"),
        ('{"n": {"size": ${{ inputs.size }}}}', '{"n": {"size": 12}}'),
        ("$${{ inputs.size }}", "$12"),
    ],
)
def test_template(source, text):
    assert filled(source) == text


def test_a_value_is_not_expanded_again():
    assert filled("${{ inputs.a }}", {"inputs.a": "${{ inputs.b }}", "inputs.b": "no"}) == "${{ inputs.b }}"


def test_a_template_cannot_grow_without_bound():
    with pytest.raises(EvaluationError):
        filled("${{ inputs.a }}" * 17, {"inputs.a": "a" * 65536})


def test_a_verdict_shows_the_values_that_it_read():
    verdict = judge(parse_condition("inputs.size > 20 ||\n  inputs.absent"), SCOPE)
    assert not verdict.holds
    assert verdict.shown == 'inputs.size > 20 || inputs.absent (inputs.size is "12", inputs.absent is null)'


@pytest.mark.parametrize(
    ("source", "doubt"),
    [
        ("inputs.price > 100", '"3,50" is not a number'),
        ("100 <= inputs.blank", '"" is not a number'),
        ("inputs.absent < 100", "null is not a number"),
        ("inputs.size > 100", None),
        ("inputs.price == 100", None),
        ("inputs.price > 'a'", None),
    ],
)
def test_ordering_a_number_against_something_else_leaves_a_doubt(source, doubt):
    assert judge(parse_condition(source), SCOPE).doubt == doubt


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("!", ""), ("contains(0 || 1 && 1 == ", ", 'true')")])
def test_nesting_stops_at_64(opening, closing):
    assert judge(parse_condition(opening * 64 + "1" + closing * 64), {}).shown
    with pytest.raises(ExpressionError) as refusal:
        parse_condition(opening * 65 + "1" + closing * 65)
    assert refusal.value.code == "too-deep"


def test_a_long_run_of_operators_is_not_nesting():
    assert value_of("0||" * 5000 + "7") == "7"
