"""RePair: replaces the commonest adjacent pair with a rule until no pair repeats.

All occurrences of a pair arise together, when its younger symbol does. So each pair keeps one
list of places that only shrinks, and waits in the queue of the count it had when last looked at.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.soil.paper.segmentation import Positions

Ints = NDArray[np.int32]
NONE = -1
# The columns of the table of pairs. BEHIND is the next pair in the same queue.
LEFT, RIGHT, FIRST, STOP, BEHIND = range(5)
GOLDEN_RATIO_64 = -0x61C8864680B583EB


@njit(cache=True, nogil=True)
def _numbered(words: Positions) -> Ints:
    """Names each word by its first position, from 1. Symbols found nowhere else guard both ends."""
    bits = int(np.log2(len(words) + 1)) + 2
    slots, mask = np.zeros(1 << bits, np.int32), (1 << bits) - 1
    symbols = np.arange(len(words) + 2, dtype=np.int32)
    for at in range(len(words)):
        slot = words[at] * GOLDEN_RATIO_64 >> 64 - bits & mask
        while slots[slot] and words[slots[slot] - 1] != words[at]:
            slot = slot + 1 & mask
        if not slots[slot]:
            slots[slot] = at + 1
        symbols[at + 1] = slots[slot]
    return symbols


@njit(cache=True, nogil=True)
def grammar(words: Positions) -> Ints:
    """A row for each use of a rule, nested or not: the rule, its first word, and one past its last.

    Rules count from 0 in the order made. Of equally common pairs, the earliest goes first.
    """
    size = len(words) + 2
    symbols = _numbered(words)
    before = np.arange(-1, size - 1, dtype=np.int32)
    after = np.arange(1, size + 1, dtype=np.int32)
    places, pairs = np.empty(3 * size, np.int32), np.empty((2 * size, 5), np.int32)
    queues = np.full(size, NONE, np.int32)
    tally, pair_of = np.zeros(2 * size, np.int32), np.empty(2 * size, np.int32)
    found, partners = np.empty(size, np.int32), np.empty(size, np.int32)
    uses, waiting = np.empty((size, 3), np.int32), np.empty(size, np.int64)
    made = np.zeros(2, np.int64)  # pairs, and places

    # The inner functions are compiled in line; passing these arrays would cost more than the work.
    def enqueue(pair: int, count: int) -> None:
        pairs[pair, BEHIND], queues[count] = queues[count], pair

    def add_pairs(symbol: int, count: int, side: int) -> None:
        """Queues the repeated pairs at `found`, of `symbol` on one side and `partners` opposite."""
        for at in range(count):
            tally[partners[at]] += 1
        for at in range(count):
            partner = partners[at]
            if tally[partner] == 1:
                tally[partner] = 0
                continue
            if tally[partner]:
                pair = pair_of[partner] = made[0]
                pairs[pair, side], pairs[pair, 1 - side] = symbol, partner
                pairs[pair, FIRST] = pairs[pair, STOP] = made[1]
                enqueue(pair, tally[partner])
                made[0] += 1
                made[1] += tally[partner]
                tally[partner] = 0
            pair = pair_of[partner]
            places[pairs[pair, STOP]] = found[at]
            pairs[pair, STOP] += 1

    def still_has(pair: int, expected: int) -> bool:
        """Drops lost places, and requeues a pair that falls short. In AAA, AA counts once."""
        stop, count, taken = pairs[pair, FIRST], 0, NONE
        for at in range(pairs[pair, FIRST], pairs[pair, STOP]):
            place = places[at]
            if symbols[place] == pairs[pair, LEFT] and symbols[after[place]] == pairs[pair, RIGHT]:
                places[stop] = place
                stop += 1
                if place != taken:
                    count, taken = count + 1, after[place]
        pairs[pair, STOP] = stop
        if 1 < count < expected:
            enqueue(pair, count)
        return count == expected

    next_alike, first_alike = np.empty(size, np.int32), np.full(size, NONE, np.int32)
    for place in range(size - 2, 0, -1):
        next_alike[place], first_alike[symbols[place]] = first_alike[symbols[place]], place
    for symbol in range(size):
        count, place = 0, first_alike[symbol]
        while place != NONE:
            found[count], partners[count] = place, symbols[place + 1]
            count, place = count + 1, next_alike[place]
        if count > 1:
            add_pairs(symbol, count, LEFT)

    rule = used = 0
    for count in range(size - 1, 1, -1):
        left = 0
        while queues[count] != NONE:
            pair = queues[count]
            queues[count] = pairs[pair, BEHIND]
            if still_has(pair, count):
                waiting[left] = np.int64(places[pairs[pair, FIRST]]) << 32 | pair
                left += 1
        if not left:
            continue
        waiting[:left].sort()
        for at in range(left - 1, -1, -1):
            enqueue(waiting[at] & 0xFFFFFFFF, count)
        # A new pair of this count starts before all that wait, so the front is its right place.
        while queues[count] != NONE:
            pair = queues[count]
            queues[count] = pairs[pair, BEHIND]
            if not still_has(pair, count):
                continue
            for at in range(pairs[pair, FIRST], pairs[pair, STOP]):
                place = places[at]
                if symbols[place] != NONE:
                    gone = after[place]
                    symbols[place], symbols[gone] = size + rule, NONE
                    after[place], before[after[gone]] = after[gone], place
                    uses[used, 0], uses[used, 1], uses[used, 2] = rule, place - 1, after[place] - 1
                    used += 1
            for at in range(count):
                place = uses[used - count + at, 1] + 1
                found[at], partners[at] = place, symbols[after[place]]
            add_pairs(size + rule, count, LEFT)
            others = 0
            for at in range(count):
                place = before[found[at]]
                found[others], partners[others] = place, symbols[place]
                others += symbols[place] != size + rule
            add_pairs(size + rule, others, RIGHT)
            rule += 1
    return uses[:used]
