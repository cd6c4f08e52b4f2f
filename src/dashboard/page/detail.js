import { chart, mark } from './charts.js';
import { element, link, pill } from './elements.js';

/**
 * @typedef {{ reason: string, ownReason?: string, message: string }} Cause
 * @typedef {object} Detail
 * @property {string} kind
 * @property {string} namespace
 * @property {string} name
 * @property {string} state
 * @property {Cause} [cause]
 * @property {{ type: string, status: string, reason?: string, message?: string }[]} conditions
 * @property {{ key: string, state?: string }[]} references
 * @property {{ field: string, from?: unknown, to?: unknown }[]} changes
 * @property {{ chart: string, state: string }} [procedure]
 * @property {{ at: number, state: string, cause?: Cause }[]} history
 * @property {number} [nextLookAt]
 * @property {number} [lastLookAt]
 */

/** @param {number} ms */
function formatDuration(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

/** @param {Cause | undefined} cause */
const explained = (cause) => cause && `${cause.ownReason ?? cause.reason}: ${cause.message}`;

/** @param {unknown} value */
const shown = (value) => element('code', {}, value === undefined ? '(unset)' : JSON.stringify(value));

/**
 * @param {string} title
 * @param {import('./elements.js').Child[][]} rows
 */
function table(title, rows) {
  if (rows.length === 0) return undefined;
  const lines = rows.map((cells) => element('tr', {}, ...cells.map((cell) => element('td', {}, cell))));
  return element('div', {}, element('h3', {}, title), element('table', { 'aria-label': title }, ...lines));
}

/** @param {Detail['procedure']} procedure */
async function procedureOf(procedure) {
  if (!procedure) return undefined;
  const picture = await chart(procedure.chart);
  mark(picture, {}, procedure.state);
  return element(
    'div',
    { class: 'chart' },
    element('h3', {}, `Procedure: ${procedure.state}`),
    picture.cloneNode(true),
  );
}

/**
 * @param {string} key
 * @param {Detail | undefined} detail
 * @param {number} now By the operator's clock.
 */
export async function detailOf(key, detail, now) {
  const close = element('span', { class: 'close' }, link('close', { object: '' }, 'Close'));
  if (!detail)
    return [
      close,
      element('h2', {}, key),
      element('p', {}, 'No actor runs for this object. It may have been deleted.'),
    ];
  const { kind, namespace, name, state, cause, nextLookAt, lastLookAt } = detail;
  const looks = [
    lastLookAt !== undefined && `Last equal to its spec ${formatDuration(now - lastLookAt)} ago.`,
    nextLookAt !== undefined && `Looks next in ${formatDuration(nextLookAt - now)}.`,
  ];
  return [
    close,
    element('h2', {}, name, element('small', {}, namespace ? `${kind} in ${namespace}` : kind)),
    element('p', {}, pill(state), ' ', explained(cause)),
    element('p', { class: 'quiet' }, looks.filter(Boolean).join(' ')),
    table(
      'Refers to',
      detail.references.map((other) => [
        link(other.key, { object: other.key }, other.key),
        pill(other.state ?? 'Pending', other.state ?? 'No actor'),
      ]),
    ),
    table(
      'Pending changes',
      detail.changes.map(({ field, from, to }) => [field, shown(from), '→', shown(to)]),
    ),
    await procedureOf(detail.procedure),
    table(
      'Conditions',
      detail.conditions.map(({ type, status, reason, message }) => [
        element('span', { class: 'term' }, `${type}: ${status}`),
        element('span', {}, reason, element('small', {}, message)),
      ]),
    ),
    table(
      'Recent transitions',
      detail.history.map((entry) => [
        element('time', { datetime: new Date(entry.at).toISOString() }, new Date(entry.at).toLocaleTimeString()),
        element('span', {}, entry.state, element('small', {}, explained(entry.cause))),
      ]),
    ),
  ];
}
