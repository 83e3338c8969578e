from django import forms
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.auth.password_validation import validate_password

from challenge.accounts.models import User

NO_AUTOCORRECT = {"autocapitalize": "none", "autocorrect": "off", "spellcheck": "false"}


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match. Check them and try again.",
    }


class ClassCodeForm(forms.Form):
    code = forms.CharField(
        label="Class code",
        max_length=20,
        help_text="Your teacher has it. It has eight letters and numbers.",
        widget=forms.TextInput({**NO_AUTOCORRECT, "autocomplete": "off"}),
    )


class NewAccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=200)
    username = UsernameField(
        label="Choose a username",
        max_length=60,
        help_text="Letters and numbers, with no spaces.",
        validators=User._meta.get_field("username").validators,
        error_messages={"invalid": "That has a space or a symbol that a username cannot have."},
    )
    password = forms.CharField(
        label="Choose a password",
        strip=False,
        max_length=200,
        help_text="At least 8 characters. Three random words make a good one.",
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class JoinForm(NewAccountForm, ClassCodeForm):
    pass


class NewTeacherForm(NewAccountForm):
    email = forms.EmailField(
        label="E-mail address", required=False, help_text="Optional. Weekly reports go here."
    )


class DetailsForm(forms.Form):
    email = forms.EmailField(
        label="E-mail address", required=False, help_text="Weekly reports go here."
    )
