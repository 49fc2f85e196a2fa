"""Each watch turns the stored results of one job into findings. All are safe to repeat."""
