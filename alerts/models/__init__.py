from alerts.models.deliveries import Delivery
from alerts.models.episodes import Alert, Event
from alerts.models.notices import Notice
from alerts.models.subscriptions import Channel, Contact, Step, Subscription

__all__ = ["Alert", "Channel", "Contact", "Delivery", "Event", "Notice", "Step", "Subscription"]
