// The dashboard: totals since the start, and charts of what changed between polls of /v1/stats.

import { byId, call, element } from "./common.js";

/**
 * @typedef {{hits: number, joined: number, misses: number, compiles: number, hit_rate: number, queued: number,
 *            saved_seconds: number, busy_workers: number, workers: number, cache_bytes: number, rejected: number,
 *            latency: {bounds: number[], counts: number[]}, shared_cache?: {up: boolean}}} Stats
 */

const POINTS = 120;
const COLORS = ["#b8460e", "#2563a8"];
const { Chart } = /** @type {any} */ (window);

/** @param {string} id @param {string[]} labels @param {object} axis */
function makeChart(id, labels, axis) {
  const datasets = labels.map((label, i) => ({ label, data: [], borderColor: COLORS[i], backgroundColor: COLORS[i] }));
  return new Chart(byId(id), {
    type: "line",
    data: { labels: [], datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      elements: { point: { radius: 1.5 }, line: { borderWidth: 2 } },
      scales: { x: { ticks: { maxTicksLimit: 4, maxRotation: 0 } }, y: { min: 0, ...axis } },
    },
  });
}

const charts = {
  hits: makeChart("hit-chart", ["now", "since the start"], { max: 100 }),
  latency: makeChart("latency-chart", ["median, at most", "99th percentile, at most"], {}),
  queue: makeChart("queue-chart", ["queued", "busy workers"], { suggestedMax: 4, ticks: { precision: 0 } }),
};

/** @type {Stats | undefined} */
let previous;

/** @param {any} chart @param {(number | null)[]} values */
function plot(chart, values) {
  const series = [chart.data.labels, ...chart.data.datasets.map((/** @type {any} */ set) => set.data)];
  [new Date().toLocaleTimeString(), ...values].forEach((value, i) => {
    series[i].push(value);
    series[i].splice(0, series[i].length - POINTS);
  });
  chart.update();
}

/** The bound of the bucket that holds a quantile, in ms. @param {number[]} bounds @param {number[]} counts @param {number} share */
function quantile(bounds, counts, share) {
  let left = share * counts.reduce((sum, count) => sum + count, 0);
  if (left <= 0) return null;
  const bucket = counts.findIndex((count) => (left -= count) <= 0);
  return 1000 * bounds[Math.min(bucket, bounds.length - 1)];
}

/** @param {Stats} stats */
function plotChanges(stats) {
  const saved = stats.hits + stats.joined - (previous ? previous.hits + previous.joined : 0);
  const all = saved + stats.misses - (previous?.misses ?? 0);
  const counts = stats.latency.counts.map((count, i) => count - (previous?.latency.counts[i] ?? 0));
  plot(charts.hits, [all > 0 ? (100 * saved) / all : null, 100 * stats.hit_rate]);
  plot(charts.latency, [0.5, 0.99].map((share) => quantile(stats.latency.bounds, counts, share)));
  plot(charts.queue, [stats.queued, stats.busy_workers]);
  previous = stats;
}

/** @param {Stats} stats */
function showFigures(stats) {
  const figures = {
    "Hit rate": `${(100 * stats.hit_rate).toFixed(1)}%`,
    Answers: (stats.hits + stats.joined + stats.misses).toLocaleString(),
    Compiles: stats.compiles.toLocaleString(),
    "Time saved": `${stats.saved_seconds.toFixed(1)} s`,
    "Busy workers": `${stats.busy_workers} of ${stats.workers}`,
    Refused: stats.rejected.toLocaleString(),
    Cache: `${(stats.cache_bytes / 2 ** 20).toFixed(1)} MiB`,
    ...(stats.shared_cache ? { "Shared store": stats.shared_cache.up ? "up" : "down" } : {}),
  };
  byId("figures").replaceChildren();
  for (const [name, value] of Object.entries(figures))
    byId("figures").appendChild(element("div")).append(element("dt", name), element("dd", value));
}

export async function refreshDashboard() {
  try {
    const stats = await call("v1/stats");
    showFigures(stats);
    plotChanges(stats);
    byId("dashboard-status").replaceChildren();
  } catch (error) {
    byId("dashboard-status").replaceChildren(element("span", error instanceof Error ? error.message : "", "failed"));
  }
}
