import pytest

from hints.diagnosis.text_diff import align_literals, describe_text_difference


@pytest.mark.parametrize(
    ("expected", "actual", "description"),
    [
        ("Well done", "Welldone", "is missing a space after `Well`"),
        ("Well done", "Well done ", "has a space after `done` that should not be there"),
        ("Well done!", "Well done", "is missing an exclamation mark after `done`"),
        ("Go!", "Go.", "has a full stop after `Go` where the question has something else"),
        ("Go", "Go?!", "has some punctuation after `Go` that should not be there"),
        ("You won the cup", "You got the cup", "has `got` where the question uses other words"),
        ("You won", "You just won", "has `just`, which is not in the question's wording"),
        ("You just won", "You won", "leaves out some of the question's wording after `You`"),
        ("one\ntwo", "onetwo", "is missing a line break after `one`"),
        ("Well done", "well done", "has the wrong capital or small letters in `well`"),
        (
            "You received it",
            "You recieved it",
            "has `recieved`, which the question writes differently",
        ),
        ("Yes", "YES", "has the wrong capital or small letters"),
        ("acute", "actute", "is spelt differently from the one in the question"),
        ("Game over", "The end", "is not the wording that the question asks for"),
    ],
)
def test_difference_is_described_from_the_actual_text(expected, actual, description):
    assert describe_text_difference(expected, actual) == description


@pytest.mark.parametrize(
    ("expected", "actual", "replacements"),
    [
        ("Park [k] is open", "Park k is open", {0: "Park [", 1: "] is open"}),
        ("Park [b] is open", "Park k is open", {0: "Park [", 1: "] is open"}),
        ("Park b is open", "Park k is open", {}),
        ("Park 3 is open", "Park 2 is open", {}),
    ],
)
def test_only_literals_are_changed_by_alignment(expected, actual, replacements):
    assert align_literals({0: "Park ", 1: " is open"}, expected, actual) == replacements
