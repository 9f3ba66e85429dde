// Added to a profile's page by page_test.cpp. Clicks and types as a reader would, and says what happened.
const seen = [];
const found = () => [...document.querySelectorAll('.found')].map(bar => `${bar.closest('.flame').id} ${bar.textContent}`).join(', ');
const click = text => [...document.querySelectorAll('td a')].find(link => link.textContent === text).click();
function type(text) {
  const box = document.getElementById('search');
  box.value = text;
  box.dispatchEvent(new Event('input', {bubbles: true}));
}

const topOf = selector => document.querySelector(selector).getBoundingClientRect().top;
seen.push(`findings first ${topOf('.findings') < topOf('table')}`, `source ${document.querySelector('.source mark').textContent.trim()}`);

click('pool.(*Pool).Get pool.go:41');
const bar = document.querySelector('.found');
const {y, width} = bar.getBoundingClientRect();
seen.push(`line ${found()}`, `in view ${y > 0 && y < innerHeight}`, `zoomed ${width === bar.closest('.flame').getBoundingClientRect().width}`,
          `tooltip ${bar.title.split('\n')[1]}`);
for (const text of ['parking', 'gc']) {
  click(text);
  seen.push(`${text} ${found()}`);
}
[...document.querySelectorAll('td a[href="#waits"]')][0].click();
seen.push(`waiter ${found()}`);

type('POOL.go');
const rows = () => [...document.querySelectorAll('td a')].filter(link => link.offsetParent).length;
seen.push(document.getElementById('found').textContent, `rows ${rows()}`);
type('');
seen.push(`cleared [${found()}] ${rows()}`, `lanes ${document.querySelectorAll('.timeline svg').length}`,
          `overflows ${document.documentElement.scrollWidth > innerWidth}`);
document.body.textContent = `\n${seen.join('\n')}\n`;
