"""The admin site, and its pages for organisations, people, keys and the audit trail."""

from core.admin import audit_trail, keys, members, members_page, organisations

__all__ = ["audit_trail", "keys", "members", "members_page", "organisations"]
