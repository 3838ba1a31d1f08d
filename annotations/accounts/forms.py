from collections.abc import Iterator

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": _("Your colleagues see this name, and you sign in with it."),
            "email": _("Optional. Used only to reset your password."),
        }


class SignUpForm(auth_forms.UserCreationForm):
    class Meta:
        model = User
        fields = ProfileForm.Meta.fields
        help_texts = ProfileForm.Meta.help_texts


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What the token is for"), max_length=80)


class ResetForm(auth_forms.PasswordResetForm):
    def get_users(self, email: str) -> Iterator[User]:
        # Django would skip those who have only ever signed in by link.
        return iter(User.objects.filter(email__iexact=email, is_active=True))
