import pytest

from core import pending
from core.models import Pending


@pytest.mark.django_db
def test_a_key_that_fails_is_kept_for_later_and_holds_no_other_back():
    done = []

    def handle(keys):
        if 3 in keys:
            raise ValueError
        done.extend(keys)

    pending.note("topic", [5, 1, 3, 1, 2])
    pending.drain("topic", handle, 200)
    assert done == [1, 2, 5]
    assert list(Pending.objects.values_list("key", "failures")) == [(3, 1)]
    assert pending.due_topics() == []


@pytest.mark.django_db(transaction=True)
def test_work_is_noted_though_the_broker_is_away(monkeypatch):
    def refuse(*args, **options):
        raise ConnectionError

    monkeypatch.setattr(pending.current_app, "send_task", refuse)
    pending.note("topic", [1])
    assert pending.due_topics() == ["topic"]


@pytest.mark.django_db
def test_a_key_that_was_noted_often_is_handled_once():
    batches = []
    pending.note("topic", [7, 8] * 5)
    pending.drain("topic", batches.append, 1)
    assert batches == [[7], [8]]
