import { unescape } from 'node:querystring';

/** Who holds a mount. */
export interface Mark {
  readonly installation: string;
  readonly uid: string;
}

const MARK = /(?:^| )\[stateward installation=(\S+) object=\S+ uid=(\S+)\]/;

export function markOf(description: string): Mark | undefined {
  const [, installation, uid] = MARK.exec(description) ?? [];
  // Unlike decodeURIComponent, this does not throw on a mark that someone has mangled.
  return installation === undefined || uid === undefined ? undefined : { installation: unescape(installation), uid };
}

export function isMarkedFor(description: string, installation: string, uid: string): boolean {
  const mark = markOf(description);
  return mark?.installation === installation && mark.uid === uid;
}

/** What people wrote in the description. */
export const unmarked = (description: string): string => description.replaceAll(new RegExp(MARK, 'g'), '');

/** The description with this mark in place of any other. What people wrote there stays. */
export function marked(
  description: string,
  installation: string,
  { namespace, name, uid }: { readonly namespace: string; readonly name: string; readonly uid: string },
): string {
  const rest = unmarked(description);
  const mark = `[stateward installation=${encodeURIComponent(installation)} object=${namespace}/${name} uid=${uid}]`;
  return rest === '' ? mark : `${rest} ${mark}`;
}

/** A sentence that names the holder, if that is another installation. */
export function otherHolder(at: string, description: string, installation: string): string | undefined {
  const holder = markOf(description)?.installation;
  if (holder === undefined || holder === installation) return undefined;
  return `The mount ${at} belongs to the installation ${JSON.stringify(holder)}.`;
}
