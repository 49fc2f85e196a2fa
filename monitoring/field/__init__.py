"""The grower's phone page, which draws on every app."""
