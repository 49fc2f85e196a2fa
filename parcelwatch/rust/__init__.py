"""How far conditions favour coffee rust. It is never a diagnosis."""
