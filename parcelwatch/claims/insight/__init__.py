"""Which crops can be told apart, and which are better treated as one."""
