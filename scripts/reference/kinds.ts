import { apiVersionOf } from '../../src/kubernetes/resources.ts';
import { crdOf } from '../../src/manifests/crd.ts';
import type { StructuralSchema } from '../../src/manifests/structural-schema.ts';
import type { Kind } from '../../src/api/kind.ts';
import { fieldFlagsAt } from '../../src/runtime/schema.ts';

const cell = (text: string): string =>
  text
    .replaceAll('|', String.raw`\|`)
    .replaceAll('<', '&lt;')
    .replaceAll('\n', ' ');

function typeOf(schema: StructuralSchema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${String(value)}\``).join(', ');
  if (schema.items) return schema.items.properties ? 'list' : `list of ${typeOf(schema.items)}`;
  if (schema.additionalProperties)
    return schema.additionalProperties.properties ? 'map' : `map of ${typeOf(schema.additionalProperties)}`;
  return schema.type ?? (schema['x-kubernetes-int-or-string'] ? 'integer or string' : 'any');
}

function rowsOf(kind: Kind, { properties = {}, required = [] }: StructuralSchema, above: string): string[] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const field = above + name;
    const marks = fieldFlagsAt(kind.spec, field.replaceAll('[]', '[0]'));
    if (marks.unsupported) return [`| \`${field}\` | | Stored, not implemented. |`];
    const notes = [
      required.includes(name) && 'Required.',
      marks.immutable && 'Immutable.',
      marks.sensitive && 'Sensitive.',
      schema['default'] !== undefined && `Default \`${JSON.stringify(schema['default'])}\`.`,
      schema.description,
    ];
    const [inner, step] = schema.items
      ? [schema.items, '[].']
      : schema.additionalProperties
        ? [schema.additionalProperties, '.*.']
        : [schema, '.'];
    return [
      `| \`${field}\` | ${cell(typeOf(schema))} | ${cell(notes.filter(Boolean).join(' '))} |`,
      ...rowsOf(kind, inner, field + step),
    ];
  });
}

function sectionOf(kind: Kind): string {
  const { type, description, shortNames = [], provider } = kind;
  const spec = crdOf(kind).spec.versions[0]?.schema.openAPIV3Schema.properties?.['spec'] ?? {};
  const names = [`\`${apiVersionOf(type)}\``, ...shortNames.map((name) => `short name \`${name}\``)].join(', ');
  const table = ['| Field of `spec` | Type | Notes |', '|---|---|---|', ...rowsOf(kind, spec, '')].join('\n');
  return `## ${type.kind}\n\n${description}\n\n${names}. Behaviour: [${provider.name}.md](${provider.name}.md).\n\n${table}\n`;
}

/** The text of docs/kinds.md. */
export function referenceOf(kinds: readonly Kind[]): string {
  const contents = kinds.map(({ type }) => `[${type.kind}](#${type.kind.toLowerCase()})`).join(' · ');
  const intro =
    '# Kinds\n\nWritten from the schemas by `npm run generate:reference`. `kubectl explain` shows the same fields.\n';
  return [intro, `${contents}\n`, ...kinds.map(sectionOf)].join('\n');
}
