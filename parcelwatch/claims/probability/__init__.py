"""The probability that a claim is wrong, learnt from the other claims of the season."""
