import pytest

from flows.language.suggestions import nearest

FIELDS = ("args", "env", "needs", "when", "wait_seconds", "id")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("need", "needs"),
        ("neeeds", "needs"),
        ("wehn", "when"),
        ("whem", "when"),
        ("ENV", "env"),
        ("waitSeconds", "wait_seconds"),
        ("wait-secnds", "wait_seconds"),
        ("tags", None),
        ("i", None),
        ("", None),
    ],
)
def test_a_slip_finds_its_word_and_another_word_finds_none(typed, meant):
    assert nearest(typed, FIELDS) == meant


def test_the_closest_of_several_wins():
    assert nearest("deploy-eu", ["deploy-us", "deploy-eu2"]) == "deploy-eu2"
