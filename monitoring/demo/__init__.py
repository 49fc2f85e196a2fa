"""The synthetic demo: a district of claims, and weather that keeps up with the clock."""
