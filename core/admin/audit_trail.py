"""The audit trail, to read."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from core.admin.display import pairs
from core.admin.scoped import ScopedAdmin
from core.admin.site import site
from core.models import AuditEntry


@admin.register(AuditEntry, site=site)
class AuditEntryAdmin(ScopedAdmin):
    summary = _("Who changed what, and when. Entries cannot be changed or deleted.")
    fields = ("at", "actor", "action", "subject", "old", "new")
    list_display = fields
    list_filter = ["action", "actor"]
    date_hierarchy = "at"
    search_fields = ["actor", "action"]
    ordering = ["-pk"]

    @admin.display(description=_("subject"))
    def subject(self, entry: AuditEntry) -> str:
        return f"{entry.subject_type} {entry.subject_id}"

    @admin.display(description=_("before"))
    def old(self, entry: AuditEntry) -> str | None:
        return pairs(entry.before)

    @admin.display(description=_("after"))
    def new(self, entry: AuditEntry) -> str | None:
        return pairs(entry.after)
