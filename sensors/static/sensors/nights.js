// When the sun is down, to within a few minutes, for shading a chart.

const STEP_S = 300;
const DAY_S = 86400;
const RADIANS = Math.PI / 180;

export function nights({ latitude, longitude }, [start, end]) {
  const spans = [];
  for (let time = start; time < end; time += STEP_S) {
    if (sineOfElevation(time, latitude * RADIANS, longitude) > Math.sin(-0.83 * RADIANS)) continue;
    if (spans.at(-1)?.[1] === time) spans.at(-1)[1] = time + STEP_S;
    else spans.push([time, time + STEP_S]);
  }
  return spans;
}

function sineOfElevation(time, latitude, longitude) {
  const days = time / DAY_S - 10957.5; // since noon on 1 January 2000
  const anomaly = (357.53 + 0.9856003 * days) * RADIANS;
  const ecliptic = (280.46 + 0.9856474 * days + 1.915 * Math.sin(anomaly)) * RADIANS;
  const declination = Math.asin(0.3978 * Math.sin(ecliptic));
  const hourAngle = (360 * days + longitude - 1.915 * Math.sin(anomaly) + 2.466 * Math.sin(2 * ecliptic)) * RADIANS;
  return Math.sin(latitude) * Math.sin(declination) + Math.cos(latitude) * Math.cos(declination) * Math.cos(hourAngle);
}
