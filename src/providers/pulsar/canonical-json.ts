/** One spelling for all texts that hold the same JSON. Text that is not JSON is only trimmed. */
export function canonicalJson(text: string, keep: (value: unknown) => boolean = () => true): string {
  const sorted = (_key: string, value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const members = Object.entries(value).filter(([, member]) => keep(member));
    return Object.fromEntries(members.toSorted(([a], [b]) => (a < b ? -1 : 1)));
  };
  try {
    return JSON.stringify(JSON.parse(text), sorted);
  } catch {
    return text.trim();
  }
}
