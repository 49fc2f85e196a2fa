"""Findings and subscriptions, made without the API."""

from alerts.episodes import Finding
from alerts.kinds import Severity
from alerts.models import Contact, Subscription
from core.actors import Role
from core.members import set_role
from core.models import User


def finding(name="007", severity=Severity.ALERT, **given):
    usual = {
        "wording": "claim.doubtful",
        "longitude": 11.0,
        "latitude": 48.0,
        "facts": {"crop": "wheat", "suggested_crop": "maize"},
    }
    return Finding(severity=severity, name=name, **usual | given)


def member(agency, username="inspector", role=Role.INSPECTOR, holding=None):
    user, _ = User.objects.get_or_create(username=username)
    set_role(agency.actor, user, role, holding and agency.organisation.holdings.get(name=holding))
    return user


def contact(agency, user, channel="email", address="someone@example.org", **fields):
    return Contact.objects.create(
        organisation=agency.organisation, user=user, channel=channel, address=address, **fields
    )


def subscribe(*contacts, **filters):
    """For the owner of the first contact. The others are its escalation."""
    first = contacts[0]
    subscription = Subscription.objects.create(
        organisation=first.organisation, user=first.user, api_key=first.api_key, **filters
    )
    for position, each in enumerate(contacts):
        subscription.steps.create(position=position, contact=each)
    return subscription
