from django.urls import path

from challenge.web.staff.tokens import views

urlpatterns = [
    path("settings/tokens/", views.manage_tokens, name="api_tokens"),
    path("settings/tokens/<int:number>/revoke/", views.revoke_token, name="revoke_token"),
]
