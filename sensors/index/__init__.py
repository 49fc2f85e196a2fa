"""An organisation's risks as arrays in memory, for queries that would read too many rows."""
