"""The base of filters on busy lists."""

from typing import Any, ClassVar

import django_filters


class GivenFilters(django_filters.FilterSet):
    """Sets up only the filters that a request names. All of them take longer than the query."""

    base_filters: ClassVar[dict[str, django_filters.Filter]]

    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        if data is not None:
            given = {name: each for name, each in self.base_filters.items() if name in data}
            self.base_filters = given  # type: ignore[misc]
        super().__init__(data, *args, **kwargs)
