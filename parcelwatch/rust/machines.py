"""One linear support vector machine per bit. Each only reproduces its attribute's threshold."""

import math
from dataclasses import dataclass

from parcelwatch.rust.scheme_attributes import Attribute, SchemeError, last_step_below
from parcelwatch.translatable import N_

PENALTY, EXAMPLES_PER_SIDE = 1000, 10


@dataclass(frozen=True)
class Machine:
    weight: float
    bias: float
    centre: float
    step: float

    def bit(self, value: float) -> int:
        # The inner rounding keeps a sum such as 120.04999999 from deciding a half step.
        steps = math.floor(round(value / self.step, 6) + 0.5)
        return int(self.weight * (steps - self.centre / self.step) + self.bias > 0)


def train(attribute: Attribute) -> Machine:
    from sklearn.svm import SVC

    step, examples = attribute.step, _examples(attribute)
    centre = round((last_step_below(attribute) + 0.5) * step, 9)
    scaled = [[(value - centre) / step] for value in examples]
    fitted = SVC(kernel="linear", C=PENALTY).fit(scaled, list(examples.values()))
    weight, bias = (round(float(n), 6) + 0.0 for n in (fitted.coef_[0, 0], fitted.intercept_[0]))
    machine = Machine(weight, bias, centre, step)
    if not reproduces(machine, attribute):
        raise SchemeError(N_("The machine of %(key)s mislabels its examples."), key=attribute.key)
    return machine


def reproduces(machine: Machine, attribute: Attribute) -> bool:
    return machine.step == attribute.step and all(
        machine.bit(value) == label for value, label in _examples(attribute).items()
    )


def _examples(attribute: Attribute) -> dict[float, int]:
    below = last_step_below(attribute)
    return {
        steps * attribute.step: int((steps > below) != (attribute.operator == "<"))
        for steps in range(below - EXAMPLES_PER_SIDE + 1, below + EXAMPLES_PER_SIDE + 1)
    }
