"""The list of alerts, worst first."""

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from alerts.api.alert_filters import SEVERITIES, AlertFilter
from alerts.cards import CARDS_PER_PAGE, as_shown, cards_context, worst_first
from alerts.episodes import acknowledge
from alerts.kinds import Kind
from alerts.models import Alert
from alerts.models.episodes import State
from core.admin.scoped import acting
from core.admin.site import site


class Filters(forms.Form):
    state = forms.ChoiceField(label=_("State"), choices=[("", _("Not cleared")), *State.choices])
    kind = forms.ChoiceField(label=_("Kind"), choices=[("", _("Any")), *Kind.choices])
    severity = forms.ChoiceField(label=_("At least"), choices=[("", _("Any")), *SEVERITIES])


def inbox_page(request: HttpRequest) -> HttpResponse:
    actor = acting(request)
    alerts = Alert.objects.visible_to(actor)
    if request.method == "POST":
        acknowledge(actor, alerts.filter(as_shown(request.POST.get("shown", ""))))
        return redirect(request.get_full_path())
    chosen = AlertFilter(request.GET, alerts if request.GET.get("state") else alerts.open())
    if not chosen.is_valid():
        raise BadRequest
    rows = worst_first(chosen.qs)
    if request.GET.get("state") == State.CLEARED:
        rows = rows.order_by("-updated_at", "-pk")
    page = Paginator(rows, CARDS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "title": _("Alerts"),
        "filters": Filters(initial=request.GET.dict(), use_required_attribute=False),
        "page": page,
        "may_acknowledge": True,
    }
    return render(
        request, "alerts/inbox.html", site.each_context(request) | cards_context(page) | context
    )
