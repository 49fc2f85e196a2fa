"""Views and relation fields that start from `visible_to`."""

from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from rest_framework import serializers, viewsets

from core.actors import Actor, Role


class ScopedViewSet(viewsets.ReadOnlyModelViewSet):
    """Its `queryset` must be a `ScopedQuerySet`."""

    writers: ClassVar[frozenset[Role]] = frozenset()
    ordering: tuple[str, ...] = ("pk",)
    lookup_value_regex = "[0-9]{1,18}"

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def get_queryset(self) -> QuerySet:
        return cast(Any, super().get_queryset()).visible_to(self.actor)

    def validated(self, serializer_class: type[serializers.Serializer]) -> dict[str, Any]:
        given = serializer_class(data=self.request.data, context=self.get_serializer_context())
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


class VisibleRelation(serializers.PrimaryKeyRelatedField):
    """Another organisation's id is answered just as one that does not exist."""

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(), **options)

    def get_queryset(self) -> QuerySet:
        return cast(Any, super().get_queryset()).visible_to(self.context["request"].auth)
