// Added to a page by page_test.cpp. Replaces it with what its charts drew, read back from their pixels.
const seen = [];
function describe() {
  for (const chart of Object.values(Chart.instances)) {
    const sideways = chart.options.indexAxis === 'y';
    chart.data.datasets.forEach((dataset, index) => {
      const {data, iScale, vScale} = chart.getDatasetMeta(index);
      for (const {x, y, base} of data) {
        const value = vScale.getValueForPixel(sideways ? x : y) - (base === undefined ? 0 : vScale.getValueForPixel(base));
        const place = iScale.getValueForPixel(sideways ? y : x);
        seen.push(`${iScale.type === 'category' ? chart.data.labels[place] : place.toFixed(2)} | ${dataset.label} | ${Math.round(value)}`);
      }
    });
  }
}
describe();
const metricMenu = document.getElementById('metric');
if (metricMenu) {
  seen.push('cycles:');
  metricMenu.value = 'cycles';
  metricMenu.dispatchEvent(new Event('change'));
  describe();
}
seen.push(`tables that scroll ${[...document.querySelectorAll('.scroll')].filter(box => box.scrollWidth > box.clientWidth).length}`);
seen.push(`images ${document.images.length}`, `paper ${getComputedStyle(document.body).backgroundColor}`,
          `overflows ${document.documentElement.scrollWidth > innerWidth}`);
document.body.textContent = `\n${seen.join('\n')}\n`;
