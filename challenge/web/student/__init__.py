"""Views available to every enrolled user."""
