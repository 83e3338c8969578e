from django.urls import reverse


def get_staff_url(name, *args, course_slug="python"):
    return reverse(f"staff:{name}", args=[course_slug, *args])
