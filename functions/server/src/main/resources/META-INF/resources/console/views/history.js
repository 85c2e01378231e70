// A subject's past usage of one resource, as a chart and as figures.
import { getAll } from '../api.js';
import { card, date, el, fill, later, quiet, table } from '../dom.js';
import { amount, moment } from '../units.js';

const DAYS = { '30 days': 30, '2 days': 2, '1 year': 365 };
const HEIGHT = 210;

export function historyCard(subject, usage) {
  const place = el('div');
  const select = (label, options) =>
    el('select', { 'aria-label': label, change: show }, options.map((option) => el('option', {}, option)));
  const resource = select('Resource', usage.map((standing) => standing.resource));
  const period = select('Period', Object.keys(DAYS));
  function show() {
    fill(place, later(history(subject, usage[resource.selectedIndex], DAYS[period.value])));
  }
  resource.selectedIndex = Math.max(0, usage.findIndex((standing) => standing.used > 0));
  show();
  return card('History', place, el('div.row', {}, resource, period));
}

async function history(subject, { resource, unit, resetsAt }, days) {
  const from = new Date(Date.now() - days * 86400e3).toISOString();
  const points = await getAll('/quota/history', 'history', { subject, resource, from });
  if (points.length === 0) return quiet('Nothing is on record for this period. History follows usage by about a minute.');
  const figures = table(points, {
    From: (point) => date(point.windowStart),
    Used: (point) => amount(point.used, unit),
    Limit: (point) => amount(point.limit, unit),
  });
  return [await chart(points, unit, !resetsAt), el('details', {}, el('summary', {}, 'Figures'), figures)];
}

/** Steps of time, used and limit. Between two points a level stays as it was, while a window counted nothing. */
function steps(points, level) {
  const rows = points.flatMap(({ windowStart, windowEnd, used, limit }, index) => {
    const start = [Date.parse(windowStart) / 1000, used, limit];
    const next = points[index + 1];
    return next?.windowStart === windowEnd ? [start] : [start, [Date.parse(windowEnd) / 1000, level || !next ? used : 0, limit]];
  });
  return [0, 1, 2].map((column) => rows.map((row) => row[column]));
}

function timeLabels(_plot, times, _axis, _space, step) {
  const parts = step < 86400 ? { weekday: 'short', hour: 'numeric', minute: '2-digit' } : { month: 'short', day: 'numeric' };
  return times.map((time) => new Date(time * 1000).toLocaleString(undefined, parts));
}

async function chart(points, unit, level) {
  const { default: Plot } = await import('/webjars/uplot/1.6.30/dist/uPlot.esm.js');
  const data = steps(points, level);
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
  // The legend shows the point under the pointer, or else the latest. The very last row only ends the line.
  const legend = (spell) => (_plot, _value, series, index) => spell(data[series][index ?? data[0].length - 2]);
  const line = { paths: Plot.paths.stepped({ align: 1 }), points: { show: false }, value: legend((value) => amount(value, unit)) };
  const axis = { stroke: colour('--quiet'), ticks: { show: false }, grid: { stroke: colour('--line'), width: 1 } };
  const amountLabels = (_plot, values) => values.map((value) => (Number.isInteger(value) ? amount(value, unit) : ''));
  const options = {
    width: 0,
    height: HEIGHT,
    scales: { y: { range: (_plot, _least, most) => [0, Math.max(most, 1) * 1.1] } },
    axes: [
      { ...axis, grid: { show: false }, space: 90, size: 30, gap: 10, values: timeLabels },
      { ...axis, size: 76, values: amountLabels },
    ],
    series: [
      { label: 'From', value: legend((time) => moment(time * 1000)) },
      { ...line, label: 'Used', width: 2, stroke: colour('--accent'), fill: `${colour('--accent')}22` },
      { ...line, label: 'Limit', dash: [5, 5], stroke: colour('--quiet') },
    ],
  };
  const place = el('div', { role: 'img', 'aria-label': 'Usage against the limit over time. The figures follow.' });
  const plot = new Plot(options, data, place);
  const observer = new ResizeObserver(() => {
    if (place.isConnected) return plot.setSize({ width: place.clientWidth, height: HEIGHT });
    observer.disconnect();
    return plot.destroy();
  });
  observer.observe(place);
  return place;
}
