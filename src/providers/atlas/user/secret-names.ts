const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_VALUE = /^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$/;

/** Applications find their Secrets by these names, so the rules are the Atlas operator's, which counts bytes. */
function squeeze(text: string, maxBytes: number, separators: RegExp): string {
  const cut = Buffer.from(text).subarray(0, maxBytes).toString().toLowerCase();
  return cut.replace(/^[^a-z0-9]+|[^a-z0-9]+$/g, '').replace(separators, '-');
}

function toName(text: string): string {
  return text.length <= 253 && SUBDOMAIN.test(text) ? text : squeeze(text, 253, /[^a-z0-9.]+/g);
}

export function toLabelValue(text: string): string {
  return text.length <= 63 && LABEL_VALUE.test(text) ? text : squeeze(text, 63, /[^a-z0-9._]+/g);
}

export function secretName(project: string, cluster: string, username: string): string {
  return toName([project, cluster, username].map(toName).join('-'));
}
