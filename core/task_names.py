"""Lower packages wake workers by task name, since they may not import them."""

WORK_THROUGH_JOBS = "workers.work_through_jobs"
DRAIN_PENDING = "workers.drain_pending"
MAIL_RESET_LINK = "workers.mail_reset_link"
HELP_WITH_RUN = "workers.help_with_run"
