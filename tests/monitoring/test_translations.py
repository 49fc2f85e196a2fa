import re

import pytest
from django.utils import translation

from monitoring.translations import LOCALE_DIR, SUFFIXES, messages_in_source, read_catalogue

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[\d.]*[sdf%]|\{\w*\}")


@pytest.fixture(autouse=True)
def language_restored():
    """A request leaves its language active in the thread, where later tests would meet it."""
    with translation.override("en"):
        yield


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return [sorted(PLACEHOLDER.findall(form)) for form in forms(text)]


@pytest.mark.parametrize("domain", SUFFIXES)
def test_every_string_has_its_spanish(domain):
    spanish = read_catalogue(LOCALE_DIR / "es" / "LC_MESSAGES" / f"{domain}.po")
    wanted = [message for message in messages_in_source(domain) if message.id]
    faulty = []
    for message in wanted:
        given = spanish.get(message.id, message.context)
        is_given = given and not given.fuzzy and all(forms(given.string))
        if not (is_given and placeholders(given.string) == placeholders(message.id)):
            faulty.append(message.id)
    assert wanted
    assert faulty == [], "run `python -m monitoring.translations`, and translate these"


def test_a_chosen_language_overrules_the_browsers(client, db):
    assert 'value="es"' in client.get("/admin/login/").text
    assert "Idioma" in client.get("/admin/login/", headers={"Accept-Language": "es-CO"}).text
    client.post("/language/", {"language": "es"})
    assert "Idioma" in client.get("/admin/login/", headers={"Accept-Language": "en"}).text


def test_the_scripts_catalogue_is_cached_by_language(client):
    def fetch(language, tag=""):
        headers = {"Accept-Language": language, "If-None-Match": tag}
        return client.get("/admin/messages.js", headers=headers)

    spanish = fetch("es")
    assert "Esta parcela" in spanish.text
    assert {"Cookie", "Accept-Language"} <= set(spanish["Vary"].split(", "))
    assert fetch("es", spanish["ETag"]).status_code == 304
    assert fetch("en", spanish["ETag"]).status_code == 200
