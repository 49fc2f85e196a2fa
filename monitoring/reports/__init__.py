"""The case report. It needs notices as well as claims, so it lives above both."""
