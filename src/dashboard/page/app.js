import { chart, mark } from './charts.js';
import { detailOf } from './detail.js';
import { byId, element, hashWith, link, pill, viewParameters, update } from './elements.js';

const REFRESH_MS = 500;
const PHASES = ['Pending', 'Observing', 'Creating', 'Idle', 'Updating', 'Retrying', 'Stalled', 'Suspended', 'Deleting'];

/**
 * @typedef {object} View
 * @property {number} now
 * @property {boolean} leading
 * @property {Record<string, number>} counts
 * @property {string[]} kinds
 * @property {string[]} namespaces
 * @property {number} total
 * @property {number} page
 * @property {number} pages
 * @property {{ key: string, kind: string, namespace: string, name: string, state: string, message: string }[]} rows
 * @property {import('./detail.js').Detail} [detail]
 */

/** @param {View} view */
function showFilters({ kinds, namespaces, counts }) {
  /** @type {Record<string, string[]>} */
  const choices = { kind: kinds, namespace: namespaces, state: PHASES };
  for (const select of byId('filters').querySelectorAll('select')) {
    const chosen = viewParameters().get(select.name) ?? '';
    update(
      select,
      [...new Set(['', ...choices[select.name], chosen])].map((value) => element('option', { value }, value || 'All')),
    );
    if (select.value !== chosen) select.value = chosen;
  }
  const input = byId('filters').querySelector('input');
  if (input && input !== document.activeElement) input.value = viewParameters().get('name') ?? '';
  const phases = PHASES.map((phase) => {
    const count = Object.entries(counts).reduce((sum, [state, n]) => sum + (state.split('.')[0] === phase ? n : 0), 0);
    const isChosen = viewParameters().get('state') === phase;
    const label = pill(phase, `${phase} ${count.toLocaleString('en')}`);
    return (count > 0 || isChosen) && link(phase, { state: isChosen ? '' : phase, page: '' }, label, isChosen);
  });
  update(byId('phases'), phases);
}

/** @param {View} view */
function showList({ rows, total, page, pages }) {
  const lines = rows.map(({ key, kind, namespace, name, state, message }) => {
    const title = link(key, { object: key }, name, viewParameters().get('object') === key);
    const about = [
      element('small', {}, namespace ? `${kind} in ${namespace}` : kind),
      message && element('small', {}, message),
    ];
    return element('tr', {}, element('td', {}, title, ...about), element('td', {}, pill(state)));
  });
  update(byId('rows'), lines);
  update(byId('pages'), [
    element(
      'span',
      { class: 'quiet' },
      `${total.toLocaleString('en')} ${total === 1 ? 'object' : 'objects'}${pages > 1 ? `, page ${page} of ${pages}` : ''}`,
    ),
    page > 1 && link('previous', { page: String(page - 1) }, 'Previous'),
    page < pages && link('next', { page: String(page + 1) }, 'Next'),
  ]);
}

let latestRequest = 0;
let revealed = '';

async function refresh() {
  const requestNumber = ++latestRequest;
  const key = viewParameters().get('object') ?? '';
  try {
    const reply = await fetch(`api/view?${viewParameters().toString()}`, { signal: AbortSignal.timeout(30_000) });
    /** @type {View} */
    const view = await reply.json();
    const [lifecycle, detail] = await Promise.all([
      chart('lifecycle'),
      key ? detailOf(key, view.detail, view.now) : [],
    ]);
    if (requestNumber !== latestRequest) return;
    showFilters(view);
    showList(view);
    update(byId('detail'), detail);
    byId('detail').hidden = key === '';
    if (!lifecycle.parentElement) byId('lifecycle').append(lifecycle);
    const here = mark(lifecycle, view.counts, view.detail?.state);
    if (key !== revealed && key !== '') {
      here?.scrollIntoView({ block: 'center', inline: 'nearest' });
      byId('detail').focus();
    }
    revealed = key;
    byId('notice').textContent = view.leading ? '' : 'This replica does not lead, so it runs no actors.';
  } catch {
    if (requestNumber === latestRequest)
      byId('notice').textContent = 'The operator does not answer. This is what it last said.';
  }
}

function closeDetail() {
  const key = viewParameters().get('object');
  location.hash = hashWith({ object: '' });
  [...byId('rows').querySelectorAll('a')].find((row) => row.dataset.key === key)?.focus();
}

byId('filters').addEventListener('submit', (event) => event.preventDefault());
byId('filters').addEventListener('input', ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  location.replace(hashWith({ [target.name]: target.value, page: '' }));
});
byId('lifecycle').addEventListener('click', ({ target }) => {
  const state = target instanceof Element ? target.closest('[data-state]')?.getAttribute('data-state') : undefined;
  if (state) location.hash = hashWith({ state: viewParameters().get('state') === state ? '' : state, page: '' });
});
addEventListener('keydown', ({ key }) => key === 'Escape' && viewParameters().has('object') && closeDetail());
addEventListener('hashchange', () => void refresh());

for (;;) {
  if (!document.hidden) await refresh();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}
