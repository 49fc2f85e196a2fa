"""The speed and memory of scoring. See docs/speed.md."""
