// Takes the place of charts.js in a build without Chart.js.
document.getElementById('charts').textContent =
    'There are no charts, because gmpbench was built without Chart.js. To get them, set GMPBENCH_CHART_JS and build again.';
