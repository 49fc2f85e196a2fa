"""Episodes, their change feed, subscriptions and deliveries."""
