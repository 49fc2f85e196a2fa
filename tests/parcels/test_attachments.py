import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from PIL.ExifTags import IFD, Base

from core.actors import Role
from parcels.attachments import MAX_BYTES
from parcels.models import Claim
from tests.harness.agency import rows
from tests.harness.farmland import register

PDF = b"%PDF-1.4\n%%EOF\n"


@pytest.fixture
def claim(empty):
    empty.load("parcels", register())
    return Claim.objects.get(parcel__parcel_id="001").pk


def picture(kind, size=(40, 30), mode="RGB", **options):
    Image.new(mode, size).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def attach(client, claim, content):
    file = SimpleUploadedFile("field.html", content, "text/html")
    return client.post("/api/v1/attachments/", {"claim": claim, "file": file}, format="multipart")


def test_a_photo_keeps_its_bytes_time_and_place(empty, claim):
    client, exif = empty.client(), Image.Exif()
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: "2024:06:01 09:30:00",
        Base.OffsetTimeOriginal: "-05:00",
    }
    exif[IFD.GPSInfo] = {1: "S", 2: (2.0, 30.0, 0.0), 3: "W", 4: (76.0, 15.0, 0.0)}
    for kind in "jpeg", "png", "webp":
        content = picture(kind, exif=exif)
        made = attach(client, claim, content).json()
        assert made["taken_at"] == "2024-06-01T09:30:00-05:00"
        assert (made["longitude"], made["latitude"]) == (-76.25, -2.5)
        served = client.get(made["url"])
        assert served["Content-Type"] == f"image/{kind}"
        assert served["X-Content-Type-Options"] == "nosniff"
        assert b"".join(served.streaming_content) == content
    plain = attach(client, claim, picture("jpeg")).json()
    assert (plain["file_name"], plain["taken_at"], plain["latitude"]) == ("field.jpg", None, None)


def test_other_damaged_and_huge_files_are_refused(empty, claim):
    client = empty.client()
    for content, cause in [
        (b"<svg/>", "not a complete"),
        (picture("gif"), "not a complete"),
        (picture("jpeg", (400, 400))[:-500], "not a complete"),
        (picture("png", (9000, 8000), "1"), "megapixels"),
        (bytes(MAX_BYTES + 1), "20 MB"),
    ]:
        assert cause in attach(client, claim, content).json()["detail"]
    assert rows(client, "/api/v1/attachments/") == []


def test_a_farmer_sees_only_the_farms_files_and_a_review_keeps_those_it_saw(empty, claim):
    client, farmer = empty.client(), empty.client(Role.FARMER, holding="North")
    neighbour = empty.client(Role.FARMER, holding="South")
    assert attach(neighbour, claim, PDF).status_code == 400
    own, theirs = attach(farmer, claim, PDF).json(), attach(client, claim, picture("png")).json()
    assert attach(farmer, claim, PDF).json() == own
    assert rows(farmer, f"/api/v1/attachments/?claim={claim}") == [own]
    assert farmer.get(theirs["url"]).status_code == neighbour.get(own["url"]).status_code == 404
    review = client.post("/api/v1/reviews/", {"claim": claim, "decision": "confirmed"}).json()
    attach(client, claim, picture("webp"))
    kept = client.get(f"/api/v1/reviews/{review['id']}/").json()["attachments"]
    assert kept == [own["id"], theirs["id"]]
