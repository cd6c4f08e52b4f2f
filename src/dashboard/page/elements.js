/** @typedef {Node | string | false | undefined} Child */

/**
 * Children that are strings become text nodes. No text is ever parsed as markup.
 * @param {string} tag
 * @param {Record<string, string | false>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== false) made.setAttribute(name, value);
  made.append(...children.flatMap((child) => (child ? [child] : [])));
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

/**
 * Replaces only the children that differ, and keeps the keyboard's focus on a link that is still there.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function update(parent, children) {
  const wanted = children.filter((child) => child instanceof Node);
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  wanted.forEach((child, index) => {
    const present = parent.childNodes[index];
    if (!present) parent.append(child);
    else if (!present.isEqualNode(child)) present.replaceWith(child);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
  if (!(focused instanceof HTMLElement) || focused.isConnected) return;
  [...parent.querySelectorAll('a')].find((link) => link.dataset.key === focused.dataset.key)?.focus();
}

/** The filters and the selected object are kept in the URL's fragment, so that a link opens the same view. */
export const viewParameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {Record<string, string>} changes An empty value removes the name. */
export function hashWith(changes) {
  const next = Object.entries({ ...Object.fromEntries(viewParameters()), ...changes }).filter(
    ([, value]) => value !== '',
  );
  return `#${new URLSearchParams(next).toString()}`;
}

/**
 * @param {string} key Tells the link from its neighbours.
 * @param {Record<string, string>} changes
 * @param {Child} content
 */
export function link(key, changes, content, isCurrent = false) {
  return element('a', { href: hashWith(changes), 'data-key': key, 'aria-current': isCurrent && 'true' }, content);
}

/** @param {string} state */
export function toneOf(state) {
  if (state === 'Idle' || state === 'Finalized') return 'good';
  if (state === 'Stalled' || state === 'Retrying') return 'bad';
  return /^(Pending|Suspended|Deleting\.Held)/.test(state) ? 'waiting' : 'busy';
}

/** @param {string} state */
export const pill = (state, text = state) => element('span', { class: `pill ${toneOf(state)}` }, text);
