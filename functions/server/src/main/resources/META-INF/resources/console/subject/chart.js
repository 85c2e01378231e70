// Steps of usage against the limit, drawn by uPlot.
import Plot from '/webjars/uplot/1.6.30/dist/uPlot.esm.js';
import { html, useLayoutEffect, useRef, useState } from '../base/preact.js';
import { amount } from '../base/units.js';
import { facts } from '../parts/layout.js';

const HEIGHT = 200;

const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);

function timeLabels(times, stepSeconds, timeZone) {
  const parts = stepSeconds < 86400 ? { weekday: 'short', hour: 'numeric' } : { month: 'short', day: 'numeric' };
  return times.map((time) =>
    new Date(time * 1000).toLocaleString(undefined, /** @type {object} */ ({ ...parts, timeZone })),
  );
}

/** `point` is told the instant under the pointer. uPlot's own legend would show the nearest edge of a step. */
function options(unit, timeZone, point) {
  const line = { paths: Plot.paths.stepped({ align: 1 }), points: { show: false } };
  const axis = { stroke: colour('--quiet'), ticks: { show: false }, grid: { stroke: colour('--line'), width: 1 } };
  return {
    width: 0,
    height: HEIGHT,
    ...(timeZone && { tzDate: (time) => Plot.tzDate(new Date(time * 1000), timeZone) }),
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: { setCursor: [(plot) => point(plot.cursor.left < 0 ? null : 1000 * plot.posToVal(plot.cursor.left, 'x'))] },
    scales: { y: { range: (_plot, _least, most) => [0, Math.max(most, 1) * 1.1] } },
    axes: [
      {
        ...axis,
        grid: { show: false },
        space: 80,
        size: 30,
        gap: 10,
        values: (_plot, times, _axis, _space, step) => timeLabels(times, step, timeZone),
      },
      {
        ...axis,
        size: 72,
        values: (_plot, values) => values.map((value) => (Number.isInteger(value) ? amount(value, unit) : '')),
      },
    ],
    series: [
      {},
      { ...line, stroke: `${colour('--accent')}66` },
      { ...line, width: 2, stroke: colour('--accent'), fill: `${colour('--accent')}22` },
      { ...line, dash: [5, 5], stroke: colour('--quiet') },
    ],
  };
}

/** Under the chart stand the `columns` of the step that is pointed at, or else of the latest. */
export function Chart({ steps, unit, level, columns }) {
  const place = useRef();
  const [instant, point] = useState(null);
  useLayoutEffect(() => {
    // The last row only ends the lines.
    const rows = [...steps, { ...steps.at(-1), start: steps.at(-1).end }];
    const data = [
      rows.map(({ start }) => start / 1000),
      ...['peak', 'used', 'limit'].map((name) => rows.map((row) => row[name] ?? null)),
    ];
    const plot = new Plot(options(unit, level ? 'UTC' : undefined, point), data, place.current);
    const observer = new ResizeObserver(([{ contentRect }]) =>
      plot.setSize({ width: contentRect.width, height: HEIGHT }),
    );
    observer.observe(place.current);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(steps), unit]);
  const shown = steps.findLast(({ start }) => start <= (instant ?? Infinity)) ?? steps[0];
  const figures = Object.entries(columns).map(([name, cell]) => [name, cell?.(shown)]);
  return html`
    <div ref=${place} class="chart" role="img" aria-label="Usage against the limit over time. The figures follow." />
    <div class="legend">${facts(Object.fromEntries(figures))}</div>`;
}
