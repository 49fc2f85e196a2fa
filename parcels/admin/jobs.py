"""Imports, extractions and scoring runs."""

from django.contrib import admin
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from core.admin.display import badge, pairs
from core.admin.scoped import ScopedAdmin, VisibleRelatedFilter
from core.admin.site import site
from core.models import Job
from parcels.models import Extraction, Import, Run

JOB_FIELDS = ["current_state", "error", "requested_by", "created_at", "finished_at"]


class JobAdmin(ScopedAdmin):
    ordering = ["-pk"]

    @admin.display(description=_("state"), ordering="state")
    def current_state(self, job: Job) -> str:
        share = "" if job.progress is None else f"{job.progress:.0%}"
        return format_html("{} {} {}", badge(job.state, job.get_state_display()), job.stage, share)


class ReportingJobAdmin(JobAdmin):
    @admin.display(description=_("counts"))
    def totals(self, job: Import | Extraction) -> str | None:
        return pairs(job.counts)

    @admin.display(description=_("report"))
    def findings(self, job: Import | Extraction) -> str | None:
        if not job.report:
            return None
        rows = (
            ("" if found["row"] is None else found["row"], found["severity"], found["cause"])
            for found in job.report
        )
        return format_html(
            "<table><thead><tr><th>{}</th><th>{}</th><th>{}</th></tr></thead>{}</table>",
            _("Row"),
            _("Severity"),
            _("Cause"),
            format_html_join("", "<tr><td>{}</td><td>{}</td><td>{}</td></tr>", rows),
        )


@admin.register(Import, site=site)
class ImportAdmin(ReportingJobAdmin):
    summary = _("Each file that was brought in, with a report by row.")
    list_display = ["file_name", "kind", "current_state", "totals", "requested_by", "created_at"]
    list_filter = ["kind", "state"]
    search_fields = ["file_name"]
    fields = ["file_name", "kind", *JOB_FIELDS, "chosen_options", "totals", "findings"]

    @admin.display(description=_("options"))
    def chosen_options(self, upload: Import) -> str | None:
        return pairs(upload.options)


@admin.register(Extraction, site=site)
class ExtractionAdmin(ReportingJobAdmin):
    summary = _("Each search for new satellite scenes, and what it added.")
    list_display = ["__str__", "current_state", "totals", "requested_by", "created_at"]
    list_filter = ["state"]
    fields = [*JOB_FIELDS, "totals", "findings"]


@admin.register(Run, site=site)
class RunAdmin(JobAdmin):
    summary = _("Each scoring of a season, with its settings and inputs.")
    list_display = ["__str__", "season", "current_state", "is_current", "verdicts", "created_at"]
    list_select_related = ["season"]
    list_filter = [("season", VisibleRelatedFilter), "state"]
    fields = [
        *["season", "is_current", *JOB_FIELDS, "verdicts"],
        *["preset", "until", "code_version", "scored_inputs", "used_settings"],
    ]

    @admin.display(description=_("on the map"))
    def is_current(self, run: Run) -> str:
        return str(_("Yes") if run.season.current_run_id == run.pk else _("No"))

    @admin.display(description=_("verdicts"))
    def verdicts(self, run: Run) -> str | None:
        return pairs(run.verdict_counts)

    @admin.display(description=_("inputs"))
    def scored_inputs(self, run: Run) -> str | None:
        return pairs(run.inputs)

    @admin.display(description=_("settings"))
    def used_settings(self, run: Run) -> str | None:
        return pairs(run.settings)
