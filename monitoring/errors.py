"""How the service says that it cannot run."""


class ServiceError(RuntimeError):
    """Something could not start or keep running. The message is written for the user."""
