type Labels = Readonly<Record<string, string>>;

const KEY = String.raw`[A-Za-z0-9][\w./-]*`;
const VALUE = String.raw`[\w.-]*`;
const existence = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const equality = new RegExp(String.raw`^(${KEY})\s*(==?|!=)\s*(${VALUE})$`);
const membership = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\(([^()]*)\)$`);
const wholeValue = new RegExp(`^${VALUE}$`);

function parseRequirement(text: string): (labels: Labels) => boolean {
  const [, negated, name] = existence.exec(text) ?? [];
  if (name !== undefined) return (labels) => Object.hasOwn(labels, name) === (negated === '');
  const [, key, operator, list] = equality.exec(text) ?? membership.exec(text) ?? [];
  const listed = list?.split(',').map((value) => value.trim());
  if (key === undefined || !listed?.every((value) => wholeValue.test(value))) {
    const forms = 'key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)';
    throw new Error(`The label selector has a part ${JSON.stringify(text)} that is none of: ${forms}.`);
  }
  const values = new Set<string | undefined>(listed);
  const wanted = operator !== '!=' && operator !== 'notin';
  return (labels) => values.has(labels[key]) === wanted;
}

/** Splits at the commas that are outside parentheses. */
function splitRequirements(selector: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const { 0: token, index } of selector.matchAll(/\([^)]*|,/g)) {
    if (token !== ',') continue;
    parts.push(selector.slice(start, index));
    start = index + 1;
  }
  return [...parts, selector.slice(start)];
}

/**
 * Parses a Kubernetes label selector. It is applied here and not by the API server, so that objects outside it can
 * still be referred to, and one that leaves it does not look deleted.
 */
export function parseSelector(selector: string): (labels: Labels | undefined) => boolean {
  const parts = selector.trim() === '' ? [] : splitRequirements(selector);
  const requirements = parts.map((part) => parseRequirement(part.trim()));
  return (labels = {}) => requirements.every((matches) => matches(labels));
}
