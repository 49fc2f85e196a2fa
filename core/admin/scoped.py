"""Base classes that keep every admin page inside the actor's organisation."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.options import BaseModelAdmin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db import models
from django.forms.models import model_to_dict
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import capfirst

from core import audit
from core.actors import Actor, Role
from core.admin.site import actor_of
from core.models import AuditEntry


def visible(model: Any, request: HttpRequest) -> Any:
    return model.objects.visible_to(actor_of(request))


def may_read(model: Any, request: HttpRequest) -> bool:
    actor = actor_of(request)
    return actor is not None and actor.role in model.objects.all().readers


def acting(request: HttpRequest) -> Actor:
    actor = actor_of(request)
    if actor is None:
        raise PermissionDenied
    return actor


class VisibleRelatedFilter(admin.RelatedFieldListFilter):
    """Django's own filter would offer every organisation's rows as choices."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(row.pk, str(row)) for row in visible(field.related_model, request)]


class Scoped(BaseModelAdmin):
    """Read-only, unless a subclass names `writers`."""

    writers: frozenset[Role] = frozenset()
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> models.QuerySet:
        return visible(self.model, request)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs["queryset"] = visible(db_field.related_model, request)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def may_write(self, request: HttpRequest) -> bool:
        actor = actor_of(request)
        return actor is not None and actor.may_write(self.writers)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True  # Each model answers for itself.

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may_read(self.model, request)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_write(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_write(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_write(request)


class ScopedInline(Scoped, admin.TabularInline):
    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields


class ScopedAdmin(Scoped, admin.ModelAdmin):
    """Changes go to the audit trail, in the transaction that Django opens around each form."""

    summary: Any = ""  # one line for the index page
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)  # a new class on each call
        form.request = request
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor = acting(request)
        if not change:
            obj.organisation = actor.organisation
        self.save_audited(actor, obj, form, change)

    def save_audited(self, actor: Actor, obj: Any, form: Any, change: bool) -> None:
        obj.save()
        if form.changed_data:
            before = {name: form.initial.get(name) for name in form.changed_data}
            audit.record(
                actor,
                f"{self.opts.model_name}.{'changed' if change else 'created'}",
                obj,
                before=before if change else None,
                after=model_to_dict(obj, form.changed_data),
            )

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        action = f"{self.opts.model_name}.deleted"
        audit.record(acting(request), action, obj, before={"name": str(obj)})
        obj.delete()

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        """Django's own log knows no organisations, so nothing is written to it."""

    log_change = log_deletions = log_addition

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        heading = {"title": capfirst(self.opts.verbose_name_plural), "summary": self.summary}
        return super().changelist_view(request, heading | (extra_context or {}))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["has_history"] = may_read(AuditEntry, request) and self.model is not AuditEntry
        context["show_save_and_continue"] = context["show_save_and_add_another"] = False
        return super().render_change_form(request, context, *args, **kwargs)

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        subject = self.get_object(request, unquote(object_id))
        if subject is None:
            raise Http404
        query = {"subject_type": str(self.opts.model_name), "subject_id": subject.pk}
        return redirect(reverse("admin:core_auditentry_changelist", query=query))
