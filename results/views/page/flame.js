// Zooming, searching, and the links from a table's rows to their bars.
(() => {
  const barsOf = graph => [...graph.querySelectorAll('span')];
  const marksOf = bar => (bar.dataset.marks ?? '').split('|');
  const say = text => { document.getElementById('found').textContent = text; };

  function zoom(graph, target) {
    for (const box of graph.querySelectorAll('.zoomed')) box.classList.remove('zoomed', 'above');
    for (let box = target.parentNode; box !== graph; box = box.parentNode) {
      box.classList.add('zoomed');
      box.classList.toggle('above', box !== target.parentNode);
    }
  }

  // A bar's part of its graph, whatever is zoomed.
  function shareOf(bar) {
    let share = 1;
    for (let box = bar.parentNode; box.style.width; box = box.parentNode) share *= parseFloat(box.style.width) / 100;
    return share;
  }

  function highlight(bars) {
    for (const bar of document.querySelectorAll('.found')) bar.classList.remove('found');
    for (const bar of bars) bar.classList.add('found');
  }

  function follow(link) {
    const graph = document.getElementById(link.hash.slice(1));
    const {function: name, mark} = link.dataset;
    // The instances of a generic function differ after the bracket.
    const stem = text => text.replace(/\[.*\]/, '');
    const bars = (graph ? barsOf(graph) : []).filter(
        bar => (!name || stem(bar.textContent) === stem(name)) && (!mark || marksOf(bar).includes(mark)));
    highlight(bars);
    if (bars.length === 0) return say(`${link.textContent} is too small to be drawn.`);
    const widest = bars.reduce((one, other) => shareOf(other) > shareOf(one) ? other : one);
    zoom(graph, name ? widest : graph.querySelector('span'));
    widest.scrollIntoView({block: 'center'});
    say(`${link.textContent}: ${bars.length} ${bars.length === 1 ? 'bar' : 'bars'}. Click the top bar to zoom out.`);
  }

  function search(typed) {
    const wanted = typed.trim().toLowerCase();
    const matches = text => text.toLowerCase().includes(wanted);
    const graphs = [...document.querySelectorAll('.flame')];
    highlight(wanted ? graphs.flatMap(barsOf).filter(bar => matches(bar.textContent) || marksOf(bar).some(matches)) : []);
    for (const link of document.querySelectorAll('td a[data-mark]')) {
      const row = link.closest('tr');
      row.hidden = !matches(row.textContent) && !matches(link.dataset.function);
    }
    // A match below another one is already in that one's width.
    const sum = box => box.firstChild.matches('.found') ? shareOf(box.firstChild)
                                                        : [...box.children].slice(1).reduce((all, next) => all + sum(next), 0);
    const shares = graphs.map(graph => `${(100 * sum(graph.firstChild)).toFixed(1)}% of ${graph.querySelector('span').textContent}`);
    say(wanted ? `Drawn bars that match: ${shares.join(', ')}` : '');
  }

  document.addEventListener('click', event => {
    const graph = event.target.closest('.flame');
    if (graph && event.target.tagName === 'SPAN') zoom(graph, event.target);
    if (!event.target.matches('a[data-mark]')) return;
    event.preventDefault();
    follow(event.target);
  });
  document.addEventListener('input', event => event.target.id === 'search' && search(event.target.value));
})();
