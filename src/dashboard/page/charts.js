import { toneOf } from './elements.js';

const SVG = 'http://www.w3.org/2000/svg';

/** @type {Map<string, Promise<SVGSVGElement>>} */
const loaded = new Map();

/** @param {string} name */
async function fetchChart(name) {
  const reply = await fetch(`chart.svg?${new URLSearchParams({ name }).toString()}`);
  const picture = new DOMParser().parseFromString(await reply.text(), 'image/svg+xml').documentElement;
  if (!(picture instanceof SVGSVGElement)) throw new Error(`There is no chart ${name}`);
  // Two charts on one page may have states with the same name, so the ids are replaced by data attributes.
  for (const part of picture.querySelectorAll('[id]')) {
    if (part.id.startsWith('state-')) part.setAttribute('data-state', part.id.slice('state-'.length));
    part.removeAttribute('id');
  }
  picture.setAttribute('role', 'img');
  picture.setAttribute('aria-label', `The ${name} chart`);
  return picture;
}

/** @param {string} name */
export function chart(name) {
  const picture = loaded.get(name) ?? fetchChart(name);
  loaded.set(name, picture);
  picture.catch(() => loaded.delete(name));
  return picture;
}

/**
 * @param {SVGGraphicsElement} node
 * @param {string} text
 */
function badgeFor(node, text) {
  const { x, y, width } = node.getBBox();
  const size = 14 + 9 * text.length;
  const [badge, box, label] = ['g', 'rect', 'text'].map((tag) => document.createElementNS(SVG, tag));
  badge.setAttribute('class', 'badge');
  badge.setAttribute('transform', `translate(${x + width - 4} ${y + 2})`);
  for (const [name, value] of Object.entries({ x: -size / 2, y: -11, width: size, height: 22, rx: 11 })) {
    box.setAttribute(name, String(value));
  }
  label.setAttribute('text-anchor', 'middle');
  label.setAttribute('y', '5');
  label.textContent = text;
  badge.append(box, label);
  return badge;
}

/**
 * Puts counts on the states of a chart that is on the page, and marks one state. Returns that state's element.
 * @param {SVGSVGElement} picture
 * @param {Record<string, number>} counts
 * @param {string | undefined} here
 */
export function mark(picture, counts, here) {
  for (const node of picture.querySelectorAll('.node[data-state]')) {
    if (!(node instanceof SVGGraphicsElement)) continue;
    const state = node.dataset.state ?? '';
    const text = counts[state]?.toLocaleString('en') ?? '';
    node.classList.add(toneOf(state));
    node.classList.toggle('occupied', text !== '');
    node.classList.toggle('here', state === here);
    const badge = node.querySelector('.badge');
    if ((badge?.textContent ?? '') === text) continue;
    badge?.remove();
    if (text !== '') node.append(badgeFor(node, text));
  }
  return picture.querySelector('.here');
}
