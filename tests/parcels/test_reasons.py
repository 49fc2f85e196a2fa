import pytest
from django.utils import translation

from parcels.reasons import PATTERNS, translated_reason
from parcelwatch.claims.probability import reasons
from tests.harness.farmland import WRONG

FACTS = {"crop": "W. wheat {x}", "rival": "rye.", "radius_km": 2.5, "widened_km": 9}
FACTS |= {"found": 3, "needed": 10}


@pytest.mark.parametrize("template", PATTERNS)
def test_every_sentence_is_translated_with_its_facts(template):
    parts = [template, reasons.NEAR_PEERS]
    stored = " ".join(parts).format(**FACTS)
    assert translated_reason(stored) == stored
    with translation.override("es"):
        assert translation.gettext(template) != template
        spanish = " ".join(map(translation.gettext, parts)).format(**FACTS)
        assert translated_reason(stored) == spanish


def test_an_unknown_sentence_is_kept():
    with translation.override("es"):
        assert translated_reason("Worded otherwise.") == "Worded otherwise."


def test_a_claim_gives_its_reason_in_the_language_asked_for(agency):
    url = f"/api/v1/claims/{agency.claim(WRONG)['id']}/"
    with translation.override("en"):
        claim = agency.client().get(url, headers={"Accept-Language": "es"}).json()
    assert claim["reason"].startswith("El crecimiento de la parcela")
