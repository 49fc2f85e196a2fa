"""Reads the tile of claims that holds a point."""

import math

import mapbox_vector_tile


def tile(client, zoom, query="", longitude=11.015, latitude=48.007):
    x = int((longitude + 180) / 360 * 2**zoom)
    y = int((1 - math.asinh(math.tan(math.radians(latitude))) / math.pi) / 2 * 2**zoom)
    response = client.get(f"/tiles/claims/{zoom}/{x}/{y}.mvt?{query}")
    assert response["Content-Type"] == "application/vnd.mapbox-vector-tile"
    assert "private" in response["Cache-Control"]
    return mapbox_vector_tile.decode(response.content).get("claims", {"features": []})["features"]
