"""The base of filters on busy lists."""

from typing import Any

import django_filters


class GivenFilters(django_filters.FilterSet):
    """Sets up only the filters that a request names. All of them take longer than the query."""

    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        if data is not None:
            self.base_filters = {name: f for name, f in self.base_filters.items() if name in data}
        super().__init__(data, *args, **kwargs)
