// `parcelwatch.frost.paper.condensed_forecast`, for the browser. A test holds the two together.

/** The temperature at each of the model's leads. A humidity that is null does not count. */
export function condensedForecast(model, temperatureC, earlierC, utcHour, humidity, earlierHumidity) {
  const angle = (utcHour * Math.PI) / 12;
  const [now, before] = [humidity ?? NaN, earlierHumidity ?? NaN];
  const asked = [temperatureC, temperatureC - earlierC, Math.sin(angle), Math.cos(angle), now, now - before];
  const squared = (row) => row.reduce((sum, value, at) => sum + (((value - asked[at]) / model.scales[at]) ** 2 || 0), 0);
  const nearest = model.rows
    .map((row, at) => ({ apart: squared(row), changesC: model.changes_c[at] }))
    .sort((one, other) => one.apart - other.apart)
    .slice(0, model.neighbours);
  const weighted = (value) => nearest.reduce((sum, row) => sum + value(row) / (row.apart + model.softening), 0);
  return model.leads.map((_, lead) => temperatureC + weighted((row) => row.changesC[lead]) / weighted(() => 1));
}
