// Draws the page's charts. A point is one workload on one variant (a CPU, runtime or label); its figures are
// point[metric][phase] = [value, low, high], and point.in_loop[metric][phase] is a phase's share of the total.
// Users' text only ever goes into textContent or onto a canvas.
'use strict';

const {phases, points} = JSON.parse(document.getElementById('points').textContent);
const mostBars = 120;
const darkMode = matchMedia('(prefers-color-scheme: dark)');
const narrow = matchMedia('(max-width: 600px)');
const choice = {};

const css = name => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const palette = () => css('--series').split(/,\s*/);
const unique = values => [...new Set(values)];
const number = value => value.toLocaleString('en-US', value < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0});
const total = point => point[choice.metric].total;
const variants = unique(points.map(point => point.variant));
const variantColour = variant => palette()[variants.indexOf(variant) % palette().length];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

function bytes(count) {
  let unit = 0;
  for (; count > 0 && count % 1024 === 0 && unit < 3; unit++) count /= 1024;
  return count + ['B', 'KiB', 'MiB', 'GiB'][unit];
}

const sizes = {goroutines: n => `${number(n)} G`, procs: n => `${n} P`, buffer: n => `buffer ${n}`, working_set: n => `${bytes(n)} touched`};
const scenarios = groupBy(points, point => point.scenario);
const varying = new Map([...scenarios].map(([scenario, group]) =>
  [scenario, Object.keys(sizes).filter(size => group.some(point => point[size] !== group[0][size]))]));

// Names only the sizes that vary within the scenario.
function workload(point, without) {
  const shown = varying.get(point.scenario).filter(size => size !== without);
  return [point.scenario, ...shown.map(size => sizes[size](point[size]))].join(', ');
}

function figureText([value, low, high], point) {
  const interval = low === null || low === high ? '' : ` (${number(low)} to ${number(high)})`;
  return `${number(value)} ${choice.metric} per ${point.per}${interval}${point.status === 'disturbed' ? ', disturbed' : ''}${point.caveat && `; ${point.caveat}`}`;
}

// The unit of most of these points, and a note for a point that has another.
function units(shown) {
  const usual = [...groupBy(shown, point => point.per)].sort((a, b) => b[1].length - a[1].length)[0][0];
  return {title: `${choice.metric} per ${usual}`, note: point => point.per === usual ? '' : ` (per ${point.per})`};
}

// Chart.js cuts a long tick off, so break it into lines at its commas, and shorten the middle of what is still too long.
function lines(text) {
  const width = narrow.matches ? 19 : 44;
  const result = [];
  for (const word of text.split(/(?<=,) | (?=\()/)) {
    const last = result.length - 1;
    last >= 0 && (result[last].length + word.length < width || last === 1) ? result[last] += ' ' + word : result.push(word);
  }
  return result.map(line => line.length > width + 2 ? `${line.slice(0, width / 2)}…${line.slice(-width / 2)}` : line);
}

function element(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function menu(parent, name, options) {
  if (options.length < 2) return;
  const select = element(parent, 'select', {id: name, ariaLabel: name, onchange() {
    choice[name] = select.value;
    draw();
    document.getElementById(name).focus();
  }});
  for (const text of options) element(select, 'option', {textContent: text, value: text, selected: text === choice[name]});
}

// Draws the `interval` of each datum that has one, along the value axis.
const whiskers = {
  id: 'whiskers',
  afterDatasetsDraw(chart) {
    const sideways = chart.options.indexAxis === 'y';
    const pen = chart.ctx;
    const line = (along, across, toAlong, toAcross) => {
      pen.moveTo(...(sideways ? [along, across] : [across, along]));
      pen.lineTo(...(sideways ? [toAlong, toAcross] : [toAcross, toAlong]));
    };
    pen.save();
    pen.strokeStyle = css('--ink');
    pen.lineWidth = 1;
    pen.beginPath();
    for (const meta of chart.getSortedVisibleDatasetMetas()) chart.data.datasets[meta.index].data.forEach(({interval}, at) => {
      if (!interval || interval[0] === null || interval[0] === interval[1]) return;
      const scale = meta.vScale;
      const [low, high] = interval.map(value => scale.getPixelForValue(Math.min(Math.max(value, scale.min), scale.max)));
      const across = sideways ? meta.data[at].y : meta.data[at].x;
      line(low, across, high, across);
      for (const end of [low, high]) line(end, across - 4, end, across + 4);
    });
    pen.stroke();
    pen.restore();
  },
};

function plot(parent, title, height, type, data, options) {
  const frame = element(parent, 'div', {className: 'plot'});
  frame.style.height = `${height}px`;
  const canvas = element(frame, 'canvas', {role: 'img', ariaLabel: `${title}. The tables below hold the same figures.`});
  const plugins = {
    legend: {display: data.datasets.length > 1, labels: {boxWidth: 12, usePointStyle: type === 'line', filter: item => item.text !== ''}},
    tooltip: {callbacks: {title: items => items[0].raw.title, label: item => item.raw.text}},
  };
  new Chart(canvas, {type, data, plugins: [whiskers], options: {animation: false, maintainAspectRatio: false, plugins, ...options}});
}

function logarithmic(title, values) {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const leads = most / least > 300 || narrow.matches && most / least > 20 ? '1' : '125';
  const axis = {title: {display: true, text: title}, ticks: {maxRotation: 0, callback: number}};
  if (most / least < 10) return {...axis, type: 'linear', beginAtZero: true, grace: '5%'};
  return {...axis, type: 'logarithmic', min: least / 1.6, max: most * 1.4, afterBuildTicks(scale) {
    scale.ticks = scale.ticks.filter(({value}) => new RegExp(`^[${leads}]\\.00`).test(value.toExponential(2)));
  }};
}

function rows(labels) {
  return {type: 'category', offset: true, grid: {display: false}, ticks: {autoSkip: false, callback: at => lines(labels[at])}};
}

function capped(parent, items, most, noun) {
  if (items.length > most) element(parent, 'p', {className: 'faint', textContent: `The first ${most} of ${items.length} ${noun}.`});
  return items.slice(0, most);
}

function drawPhases(parent, measured) {
  const everything = 'All scenarios, as shares';
  const isSplit = point => Object.keys(phases).some(phase => point.in_loop[choice.metric][phase]);
  const workloads = groupBy(measured, point => workload(point));
  const options = [...workloads.keys()];
  if (workloads.size > 1 && measured.some(isSplit)) options.unshift(everything);
  if (!options.includes(choice.workload)) {
    // Start with what has most to compare.
    const weight = option => option === everything ? 1.5 : workloads.get(option).length + (option.startsWith('chan-pingpong') ? 0.25 : 0);
    choice.workload = options.reduce((best, option) => weight(option) > weight(best) ? option : best);
  }
  const asShares = choice.workload === everything;

  const parts = point => (asShares ? point.in_loop : point)[choice.metric];

  element(parent, 'h2', {textContent: asShares ? 'Where the time goes' : 'The phases of a switch'});
  menu(parent, 'workload', options);
  const shown = capped(parent, asShares ? [...workloads.values()].flat().filter(isSplit) : workloads.get(choice.workload), mostBars, 'bars');
  const unit = units(shown);
  const labels = shown.map(point =>
    asShares ? workload(point) + (variants.length > 1 ? `, ${point.variant}` : '') : point.variant + unit.note(point));
  const datum = (point, y, name, figure) => ({
    y, x: figure ? figure[0] * (asShares ? 100 / total(point)[0] : 1) : 0,
    title: labels[y],
    text: !figure ? '' : asShares ? `${name}: ${number(100 * figure[0] / total(point)[0])}% of the running loop` : `${name}: ${figureText(figure, point)}`,
  });
  const datasets = Object.entries(phases).map(([phase, label], at) => ({
    label, backgroundColor: palette()[at], data: shown.map((point, y) => datum(point, y, label, parts(point)[phase])),
  }));
  // The total less the phases: all of it for a runtime that has none, and negative where the CPU overlaps them.
  for (const [label, sign, colour] of [['not split', 1, palette().at(-1)], ['overlap', -1, css('--rule')]]) {
    datasets.push({label, backgroundColor: colour, data: shown.map((point, y) => {
      const rest = total(point)[0] - Object.keys(phases).reduce((sum, phase) => sum + (parts(point)[phase]?.[0] ?? 0), 0);
      return datum(point, y, label, sign * rest > total(point)[0] / 200 ? [rest, null, null] : null);
    })});
  }
  const drawn = datasets.filter(dataset => dataset.data.some(({x}) => x !== 0));
  if (!asShares) drawn.push({label: '', data: shown.map((point, y) => ({y, x: 0, interval: total(point).slice(1)}))});
  const title = asShares ? `% of the ${choice.metric}` : `${choice.workload}: ${unit.title}`;
  plot(parent, title, (narrow.matches ? 125 : 95) + shown.length * (asShares && !narrow.matches ? 24 : 36), 'bar', {labels, datasets: drawn}, {
    indexAxis: 'y',
    scales: {
      x: {stacked: true, title: {display: true, text: title}, ticks: {maxRotation: 0}, ...(asShares ? {max: 100} : {grace: '3%'})},
      y: {...rows(labels), stacked: true},
    },
  });
}

function drawRanking(parent, measured) {
  const unit = units(measured);
  const ranked = [...groupBy(measured, point => workload(point) + unit.note(point))].sort((a, b) => total(a[1][0])[0] - total(b[1][0])[0]);
  if (unique(measured.map(point => workload(point))).length < 2) return;
  element(parent, 'h2', {textContent: 'Scenarios, cheapest first'});
  const shown = capped(parent, ranked, mostBars, 'scenarios and sizes');
  const labels = shown.map(([label]) => label);
  const datasets = capped(parent, unique(measured.map(point => point.variant)), palette().length, 'variants').map((variant, at) => ({
    label: variant, backgroundColor: 'transparent', borderColor: variantColour(variant), showLine: false, pointBorderWidth: 2.5,
    pointRadius: 6, pointHoverRadius: 8, pointStyle: ['circle', 'rectRot', 'triangle', 'rect'][at % 4],
    data: shown.flatMap(([label, group]) => group.filter(point => point.variant === variant).map(point =>
      ({y: label, x: total(point)[0], interval: total(point).slice(1), title: label, text: `${variant}: ${figureText(total(point), point)}`}))),
  }));
  plot(parent, 'Scenarios ranked', 100 + shown.length * (narrow.matches ? 34 : 24), 'line', {labels, datasets}, {
    indexAxis: 'y',
    scales: {x: logarithmic(unit.title, datasets.flatMap(({data}) => data.map(({x}) => x))), y: {...rows(labels), grid: {offset: false}}},
  });
}

function drawScaling(parent, measured, size, heading) {
  const unit = units(measured);
  const name = point => workload(point, size) + (variants.length > 1 ? `, ${point.variant}` : '') + unit.note(point);
  const curves = [...groupBy(measured, name)].filter(([, group]) => group.length > 1);
  if (curves.length === 0) return;
  element(parent, 'h2', {textContent: heading});
  const shown = capped(parent, curves, 2 * palette().length, 'lines');
  const all = shown.flatMap(([, group]) => group);
  const steps = unique(all.map(point => point[size])).sort((a, b) => a - b);
  const datasets = shown.map(([label, group], at) => ({
    label, borderColor: palette()[at % palette().length], backgroundColor: palette()[at % palette().length],
    borderDash: at < palette().length ? [] : [6, 4], borderWidth: 2, pointRadius: 4,
    data: group.sort((a, b) => a[size] - b[size]).map(point => ({
      x: sizes[size](point[size]), y: total(point)[0], interval: total(point).slice(1),
      title: `${label}, ${sizes[size](point[size])}`, text: figureText(total(point), point),
    })),
  }));
  plot(parent, heading, 300 + shown.length * (narrow.matches ? 22 : 8), 'line', {labels: steps.map(sizes[size]), datasets}, {
    scales: {x: {type: 'category', offset: true}, y: logarithmic(shown.length > 1 ? unit.title : `${shown[0][0]}: ${unit.title}`, all.map(point => total(point)[0]))},
  });
}

// The axis of shares gives each further 9 the same room, which is where the tail shows. The one slowest wait has no place on it.
function drawLatencies(parent) {
  const nines = share => -Math.log10(1 - share);
  const percentile = share => `p${+(100 * share).toFixed(4)}`;
  const curves = points.map(point => [point, point.distribution.filter(([share, ns]) => share < 1 && ns > 0)]).filter(([, pairs]) => pairs.length > 1);
  if (curves.length === 0) return;
  const heading = 'How long a goroutine waits to run';
  element(parent, 'h2', {textContent: heading});
  const shown = capped(parent, curves, 2 * palette().length, 'distributions');
  const datasets = shown.map(([point, pairs], at) => {
    const label = workload(point) + (variants.length > 1 ? `, ${point.variant}` : '') + (point.status === 'disturbed' ? ', disturbed' : '');
    return {
      label, borderColor: palette()[at % palette().length], backgroundColor: palette()[at % palette().length],
      borderDash: at < palette().length ? [] : [6, 4], borderWidth: 2, pointRadius: 2,
      data: pairs.map(([share, ns]) => ({x: nines(share), y: ns, title: label, text: `${percentile(share)}: ${number(ns)} ns`})),
    };
  });
  const all = datasets.flatMap(({data}) => data);
  const last = Math.ceil(all.reduce((most, {x}) => Math.max(most, x), 1) - 1e-6);
  const marks = [0, nines(0.5), ...Array.from({length: last}, (_, at) => at + 1)];
  plot(parent, heading, 300 + shown.length * (narrow.matches ? 22 : 8), 'line', {datasets}, {
    scales: {
      x: {type: 'linear', min: 0, max: last, title: {display: true, text: 'percentile'}, ticks: {callback: x => percentile(1 - 10 ** -x)},
          afterBuildTicks(scale) { scale.ticks = marks.map(value => ({value})); }},
      y: logarithmic(shown.length > 1 ? 'ns' : `${datasets[0].label}: ns`, all.map(({y}) => y)),
    },
  });
}

function draw() {
  const parent = document.getElementById('charts');
  const has = metric => point => point[metric].total?.[0] > 0;
  const metrics = ['ns', 'cycles', 'instructions'].filter(metric => points.some(has(metric)));
  if (metrics.length === 0) return;
  choice.metric ??= metrics[0];
  parent.style.minHeight = `${parent.offsetHeight}px`;  // keeps the scroll position while it is empty
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  parent.replaceChildren();
  Object.assign(Chart.defaults, {color: css('--ink'), borderColor: css('--rule')});
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

  const measured = points.filter(has(choice.metric));
  const remarks = ['Whiskers are 95% intervals of the totals.'];
  const disturbed = measured.filter(point => point.status === 'disturbed').length;
  if (disturbed > 0) remarks.push(`${disturbed} of ${measured.length} measurements were disturbed.`);
  if (measured.length < points.length) remarks.push(`${points.length - measured.length} of ${points.length} measurements have no ${choice.metric}.`);
  const controls = element(parent, 'p', {className: 'faint'});
  menu(controls, 'metric', metrics);
  controls.append(remarks.join(' '));
  for (const caveat of unique(measured.map(point => point.caveat)).filter(Boolean)) element(parent, 'p', {className: 'warning', textContent: `${caveat}.`});
  drawPhases(parent, measured);
  drawLatencies(parent);
  drawRanking(parent, measured);
  drawScaling(parent, measured, 'goroutines', 'Cost against the number of goroutines');
  drawScaling(parent, measured, 'working_set', 'Cost against the working set');
  drawScaling(parent, measured, 'procs', 'Cost against the number of Ps');
  parent.style.minHeight = '';
}

draw();
for (const query of [darkMode, narrow]) query.addEventListener('change', draw);
