// The share of leaves with rust: the last count, the forecast, and how good that is.

import { byId } from "../../parcels/map/dom.js";
import { day, number } from "../../parcels/map/format.js";
import { fill } from "../cards.js";
import { seconds } from "../time_chart.js";
import { decimal, say } from "../words.js";

const percent = (value) => `${number(value, 1)}\u00a0%`;
const shortDay = (date) => day(seconds(date), { day: "numeric", month: "short" });

export function showIncidence({ last, forecast, outdated, method, why_not: whyNot, comparison }) {
  const source = method === "model" ? gettext("Local model") : gettext("No change");
  const ahead = outdated ? [] : forecast.map(({ date, incidence }) => [shortDay(date), percent(incidence), source]);
  const caution = last ? outdated && gettext("The last visit is too old for a forecast. Scout again.") : gettext("This plot has not been scouted.");
  fill("incidence", caution, last ? [[shortDay(last.date), percent(last.incidence), gettext("Counted")], ...ahead] : []);
  const errors =
    comparison?.test_pairs > 0 &&
    say(gettext("In a test in time order on %(pairs)s pairs of visits, the model was off by %(model)s points on average, and assuming no change by %(persistence)s."), {
      pairs: number(comparison.test_pairs),
      model: decimal(comparison.model_error),
      persistence: decimal(comparison.persistence_error),
    });
  byId("comparison").textContent = [errors, whyNot].filter(Boolean).join(" ");
}
