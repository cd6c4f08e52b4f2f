import type { AnyStateMachine } from 'xstate';
import { asMermaid } from './mermaid.ts';
import { outlineOf } from './outline.ts';
import { asJson, asStately } from './stately.ts';
import { asSvg } from './svg.ts';

export interface Format {
  readonly extension: string;
  readonly render: (machine: AnyStateMachine) => string | Promise<string>;
}

export const formats = {
  stately: { extension: 'stately.js', render: asStately },
  mermaid: { extension: 'mmd', render: (machine) => asMermaid(outlineOf(machine)) },
  json: { extension: 'json', render: asJson },
  svg: { extension: 'svg', render: (machine) => asSvg(outlineOf(machine)) },
} satisfies Record<string, Format>;
