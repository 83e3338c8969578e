from challenge.accounts.actions import get_or_create_school, get_or_create_school_ids
from challenge.accounts.models import School


def test_school_lookup_matches_or_creates_in_three_queries(db, django_assert_max_num_queries):
    existing_school = get_or_create_school("North High")
    names = ["north  high", "South", "SOUTH", *(f"School {index}" for index in range(200))]
    with django_assert_max_num_queries(3):
        ids = get_or_create_school_ids(names)
    assert ids["north  high"] == existing_school.pk
    assert ids["South"] == ids["SOUTH"] == School.objects.get(name="South").pk
    assert School.objects.count() == 202
