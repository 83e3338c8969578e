from collections.abc import Iterable

from challenge.accounts.models import School


def get_or_create_school(name: str) -> School:
    name = " ".join(name.split())
    existing_school = School.objects.filter(name__iexact=name).first()
    return existing_school or School.objects.get_or_create(name=name)[0]


def get_or_create_school_ids(names: Iterable[str]) -> dict[str, int]:
    """Return the school id for each of `names`, creating missing schools in one bulk insert."""

    def fetch_ids_by_name() -> dict[str, int]:
        return {name.lower(): pk for name, pk in School.objects.values_list("name", "pk")}

    normalized_names = {name: " ".join(name.split()) for name in names}
    ids_by_name = fetch_ids_by_name()
    new_schools: dict[str, School] = {}
    for name in normalized_names.values():
        if name.lower() not in ids_by_name:
            new_schools.setdefault(name.lower(), School(name=name))
    School.objects.bulk_create(new_schools.values(), ignore_conflicts=True)
    ids_by_name = fetch_ids_by_name()
    return {raw_name: ids_by_name[name.lower()] for raw_name, name in normalized_names.items()}
