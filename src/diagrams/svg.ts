import { type Edge, type Outline, type OutlineState, statesIn } from './outline.ts';

/** Transitions into a state that this many others lead to are written under their source, or they would hide the rest. */
const HUB_SOURCES = 7;
/** A chart with more states runs from left to right, so that its wide fans of choices stack up. */
const MANY_STATES = 15;
const NOTE_WIDTH = 28;
const INK = {
  text: '#1f2430',
  muted: '#5c6577',
  line: '#7d8699',
  state: '#ffffff',
  group: '#eef1f7',
  mutating: '#ffe9c7',
  paper: '#fbfcfe',
};
const DARK = {
  text: '#e8ebf2',
  muted: '#a3acbf',
  line: '#7f889c',
  state: '#262c3a',
  group: '#1b202b',
  mutating: '#57401a',
  paper: '#12151c',
};

/** Graphviz writes colours as attributes, so the dark theme selects by them. */
export const darkTheme = `@media (prefers-color-scheme: dark) {${Object.values(INK)
  .map((light, index) => {
    const dark = Object.values(DARK)[index];
    return `.graph [fill="${light}"]{fill:${dark}} .graph [stroke="${light}"]{stroke:${dark}}`;
  })
  .join(' ')}}`;

const escaped = (text: string): string => text.replaceAll(/[&<>"\\]/g, (character) => `&#${character.charCodeAt(0)};`);
const quoted = (text: string): string => `"${escaped(text)}"`;
const small = (text: string): string => `<font point-size="10" color="${INK.muted}">${escaped(text)}</font>`;

/** The trigger is left out where the guard says it all. */
function wordsOf({ trigger, guard }: Edge): string {
  if (guard === undefined) return trigger === 'always' ? 'otherwise' : trigger;
  return trigger === 'done' || trigger === 'always' ? `[${guard}]` : `${trigger} [${guard}]`;
}

function grouped(
  edges: readonly Edge[],
): { readonly from: string; readonly to: string | undefined; readonly words: string[] }[] {
  const groups = new Map<string, { from: string; to: string | undefined; words: string[] }>();
  for (const edge of edges) {
    const key = `${edge.from} ${edge.to ?? edge.trigger}`;
    const group = groups.get(key) ?? { from: edge.from, to: edge.to, words: [] };
    groups.set(key, group);
    group.words.push(edge.to === undefined ? `${wordsOf(edge)} / ${edge.actions.join(', ')}` : wordsOf(edge));
  }
  return [...groups.values()];
}

function asDot({ id, root, edges }: Outline): string {
  const states = new Map(statesIn(root).map((state) => [state.path, state]));
  const links = grouped(edges);
  const leafOf = (path: string): string => {
    const state = states.get(path) ?? root;
    const [first] = state.children;
    return first ? leafOf(state.initial ?? first.path) : path;
  };
  const isHub = (to: string): boolean => links.filter((link) => link.to === to).length >= HUB_SOURCES;
  const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('.') + 1);
  const order = [...states.keys()];
  const isWritten = ({ from, to }: (typeof links)[number]): boolean => {
    if (to === undefined || from === '') return true;
    const isNear = parentOf(from) === parentOf(to) && parentOf(to) !== '';
    const leavesGroupBackwards = parentOf(from) !== '' && order.indexOf(to) < order.indexOf(from);
    return !isNear && (isHub(to) || leavesGroupBackwards);
  };
  const notesOf = (path: string): string[] =>
    links
      .filter((link) => link.from === path && isWritten(link))
      .flatMap(({ words, to }) => {
        const [when, where] = [words.join(', '), to === undefined ? '' : ` → ${to}`];
        return where !== '' && when.length + where.length > NOTE_WIDTH ? [when, where] : [when + where];
      });

  const declare = (state: OutlineState): string => {
    const { path, name, description, children, invokes, tags, final } = state;
    const common = `id=${quoted(`state-${path}`)} tooltip=${quoted(description || name)}`;
    const lines = [`<b>${escaped(name)}</b>`, ...invokes.map((src) => small(`▸ ${src}`)), ...notesOf(path).map(small)];
    const rows = lines.map((line) => `<tr><td>${line}</td></tr>`).join('');
    const label = `label=<<table border="0" cellspacing="0" cellpadding="1">${rows}</table>>`;
    if (children.length > 0) {
      const style = `style="rounded,filled" fillcolor="${INK.group}" pencolor="${INK.group}" labeljust=l labelloc=t fontsize=16 margin=14`;
      return `subgraph ${quoted(`cluster ${path}`)} { ${common} ${label} ${style}\n${children.map(declare).join('\n')}}`;
    }
    return `${quoted(path)} [${common} ${label} fillcolor="${tags.includes('mutating') ? INK.mutating : INK.state}" peripheries=${final ? 2 : 1}]`;
  };
  const arrows = links
    .filter((link) => !isWritten(link))
    .map(({ from, to = '', words }) => {
      const [tail, head] = [leafOf(from), leafOf(to)];
      const label = `label=<${words.map((word) => escaped(` ${word} `)).join('<br/>')}> tooltip=${quoted(`${from} → ${to}`)}`;
      // Ranks follow the order of the source, so that the picture reads as the chart does.
      if (order.indexOf(head) < order.indexOf(tail))
        return `${quoted(head)} -> ${quoted(tail)} [${label} dir=back style=dashed]`;
      return `${quoted(tail)} -> ${quoted(head)} [${label} weight=${parentOf(tail) === parentOf(head) ? 4 : 1}]`;
    });
  const caption = [
    `<b>${escaped(id)}</b>`,
    ...[root.description, ...notesOf('').map((note) => `In any state: ${note}`)].filter(Boolean).map(small),
  ];
  return `digraph ${quoted(id)} {
    graph [fontname=Helvetica fontcolor="${INK.text}" bgcolor="${INK.paper}" pad=0.3 nodesep=0.2 ranksep=0.2 newrank=true
      rankdir=${states.size > MANY_STATES ? 'LR' : 'TB'}
      labelloc=t labeljust=l fontsize=18 label=<${caption.join('<br align="left"/>')}<br align="left"/>>]
    node [shape=box style="rounded,filled" fontname=Helvetica fontsize=13 fontcolor="${INK.text}" color="${INK.line}" margin="0.12,0.05"]
    edge [fontname=Helvetica fontsize=10 fontcolor="${INK.muted}" color="${INK.line}" arrowsize=0.7]
    start [shape=point width=0.14 fillcolor="${INK.text}" tooltip=start]
    ${root.children.map(declare).join('\n')}
    start -> ${quoted(leafOf(''))}
    ${arrows.join('\n')}
  }`;
}

/** Lays a chart out with Graphviz. Each state's element has the id `state-PATH`. */
export async function asSvg(outline: Outline, { themed = true } = {}): Promise<string> {
  const { instance } = await import('@viz-js/viz');
  const file = (await instance()).renderString(asDot(outline), { format: 'svg' });
  const svg = file.slice(file.indexOf('<svg')).replaceAll(/<!--.*?-->\n/gs, '');
  return themed ? svg.replace(/<svg[^>]*>/, (tag) => `${tag}\n<style>${darkTheme}</style>`) : svg;
}
