from django.test import Client

from tests.fixtures import PASSWORD, create_signed_in_client


def test_post_after_session_expiry_renders_405_explanation(client, teacher):
    sign_in_url = client.post("/c/python/staff/mining/run/").url
    response = client.post(sign_in_url, {"username": "teacher", "password": PASSWORD}, follow=True)
    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert "press it again" in response.text
    assert int(response["Content-Length"]) == len(response.content)


def test_400_page_omits_sign_in_link(teacher):
    assert "Sign in" not in create_signed_in_client(teacher).get("/", {"q": "\0"}).text


def test_500_page_omits_exception_details(student, question):
    student.course.timezone = "Nowhere/Secret"
    student.course.save()
    client = Client(raise_request_exception=False)
    client.force_login(student.user)
    response = client.get(question.url)
    assert (response.status_code, "our fault" in response.text) == (500, True)
    assert "Secret" not in response.text
