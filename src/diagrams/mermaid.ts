import { labelOf, type Outline, type OutlineState, statesIn } from './outline.ts';

const idOf = (path: string): string => path.replaceAll(/\W/g, '_');
const text = (words: string): string => words.replaceAll(/[":;<>#\n]/g, (character) => `#${character.charCodeAt(0)};`);

function declare(state: OutlineState, indent: string): string[] {
  return [
    ...(state.initial === undefined ? [] : [`${indent}[*] --> ${idOf(state.initial)}`]),
    ...state.children.flatMap((child) => {
      const id = idOf(child.path);
      return [
        `${indent}state "${text(child.name)}" as ${id}`,
        ...(child.children.length > 0
          ? [`${indent}state ${id} {`, ...declare(child, `${indent}  `), `${indent}}`]
          : []),
        ...(child.final ? [`${indent}${id} --> [*]`] : []),
      ];
    }),
  ];
}

export function asMermaid({ root, edges }: Outline): string {
  const first = statesIn(root)[0]?.path ?? '';
  const lines = edges.map((edge) => {
    const label = text(edge.to === undefined ? `${labelOf(edge)} / ${edge.actions.join(', ')}` : labelOf(edge));
    if (edge.from !== '') return `  ${idOf(edge.from)} --> ${idOf(edge.to ?? edge.from)}: ${label}`;
    return `  note left of ${idOf(edge.to ?? first)}: In any state, ${label}`;
  });
  return `${['stateDiagram-v2', ...declare(root, '  '), ...lines].join('\n')}\n`;
}
