"""Times amendments by REST, each until the claim shows the verdict on its new version."""

import time

from benchmarks.country.clients import TIMEOUT_S, Api
from benchmarks.country.questions import CLAIMS, Draws
from benchmarks.live import spread

AMENDMENTS, TARGET_S, ASK_EVERY_S = 11, 5, 0.1


def time_amendments(api: Api) -> None:
    draw, took_s = Draws(), []
    for claim_id in draw.random.sample(draw.ids, AMENDMENTS):
        path = f"{CLAIMS}{claim_id}/"
        declared = api.json(path)["crop"]
        crop = draw.random.choice([crop for crop in draw.crops if crop != declared])
        start = time.perf_counter()
        claim = api.json(path, "PATCH", crop=crop)
        while claim["verdict"] is None:
            if time.perf_counter() - start > TIMEOUT_S:
                raise SystemExit(f"Claim {claim_id} has no verdict after {TIMEOUT_S} s.")
            time.sleep(ASK_EVERY_S)
            claim = api.json(path)
        took_s.append(time.perf_counter() - start)
    print(f"\nFrom an amendment to its verdict, with a target of {TARGET_S} s")
    print(f"The first: {1000 * took_s[0]:.0f} ms\nThe next {len(took_s) - 1}: {spread(took_s[1:])}")
