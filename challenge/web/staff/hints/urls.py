from django.urls import path

from challenge.web.staff.hints import views

urlpatterns = [path("mining/preview/", views.show_hint_preview, name="hint_preview")]
