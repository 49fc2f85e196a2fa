import gzip

from django.http import HttpResponse

from core.middleware import QuickGZipMiddleware

BODY = b'{"crop": "maize"}' * 500


def answer(rf, **headers):
    middleware = QuickGZipMiddleware(lambda _: HttpResponse(BODY, headers={"ETag": '"1"'}))
    return middleware(rf.get("/api/v1/claims/", headers=headers))


def test_answers_are_gzip_of_varying_length_for_those_who_accept_it(rf):
    packed = [answer(rf, accept_encoding="gzip") for _ in range(20)]
    assert {gzip.decompress(each.content) for each in packed} == {BODY}
    assert len({each["Content-Length"] for each in packed}) > 1
    assert (packed[0]["Content-Encoding"], packed[0]["ETag"]) == ("gzip", 'W/"1"')
    plain = answer(rf)
    assert (plain.content, plain["Vary"]) == (BODY, "Accept-Encoding")
