// Follows an import until it ends, and shows its counts and report.

import { get } from "../map/api.js";
import { byId } from "../map/dom.js";
import { table } from "./table.js";

const POLL_MS = 700;
const STATES = {
  queued: gettext("Queued"),
  running: gettext("Running"),
  done: gettext("Done"),
  failed: gettext("Failed"),
};
const SEVERITIES = { error: gettext("Error"), warning: gettext("Warning") };

function outcome({ state, stage, kind, counts, report, error }) {
  if (state === "queued") return gettext("Waiting for a worker. You may leave this page.");
  if (state === "running") return stage;
  if (state === "failed") {
    const advice = gettext("Nothing was imported. Correct the choices above, or choose another file.");
    return report.length ? advice : `${error} ${advice}`;
  }
  const text = {
    parcels: gettext("Parcels: %s added, %s changed, %s unchanged."),
    signals: gettext("Observations: %s added, %s changed, %s unchanged."),
    readings: gettext("Readings: %s added, %s changed, %s unchanged, %s left out."),
    sites: gettext("Coffee plots: %s added, %s changed, %s unchanged."),
    scouting: gettext("Scouting records: %s added, %s changed, %s unchanged."),
  }[kind];
  const figures = [counts.added, counts.changed, counts.unchanged, counts.refused ?? 0];
  return interpolate(text, figures.map((figure) => figure.toLocaleString()));
}

function show(job) {
  byId("state").dataset.status = job.state;
  byId("state").textContent = STATES[job.state];
  byId("outcome").textContent = outcome(job);
  byId("work").hidden = Boolean(job.finished_at);
  if (job.progress === null) byId("work").removeAttribute("value");
  else byId("work").value = job.progress;
  byId("onward").hidden = !job.finished_at;
  byId("to-map").hidden = job.state !== "done";
  byId("download").hidden = byId("report").hidden = !job.report.length;
  byId("download").href = `/api/v1/imports/${job.id}/report/`;
  const rows = job.report.map(({ row, severity, cause }) => [row, SEVERITIES[severity], cause]);
  const titles = [gettext("Row"), gettext("Severity"), gettext("Cause")];
  byId("report").replaceChildren(table(titles, rows));
  byId("result").hidden = false;
}

/** Resolves to the finished import. The worker goes on through an outage, and so does this. */
export async function follow(job) {
  show(job);
  byId("result").scrollIntoView({ block: "nearest" });
  while (!job.finished_at) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    try {
      job = await get(`imports/${job.id}/`);
      show(job);
    } catch (error) {
      if (error.status < 500) throw error;
      byId("outcome").textContent = error.message;
    }
  }
  byId("result").scrollIntoView({ block: "nearest" });
  return job;
}
