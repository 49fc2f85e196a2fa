"""How well injected wrong claims are found, beside two baselines."""
