import type { Part } from '../../../../kit/index.ts';
import { keysIn, toEntry } from '../../access-list/entry.ts';
import { accessList, activationOf, applyShare, type Share, unexpired } from '../../access-list/list.ts';
import { hasPassed } from '../../expiry.ts';
import { lastApplied } from '../../last-applied.ts';
import type { BlockContext } from '../block.ts';

const field = 'projectIpAccessList';

export const accessListBlock: Part<BlockContext, Share> = {
  field,
  condition: 'IPAccessListReady',
  failedReason: 'ProjectIPAccessListNotCreatedInAtlas',
  isWanted: ({ spec }) => Boolean(spec[field]?.length),
  owns: (entry) => accessList.owns(entry),
  async observe(context) {
    const state = await accessList.observe(context, unexpired(context.spec[field]));
    const { message, notes, recheckMs } = await activationOf(context, state);
    const waiting = message === undefined ? undefined : { reason: 'ProjectIPAccessListNotActive', message };
    return { state, notes, waiting, recheckMs };
  },
  diff: (context, share) => accessList.diff(context, field, share),
  entries: (context, share) => accessList.entries(context, share),
  inheritedEntries: (object) => keysIn(lastApplied(object)[field]),
  apply: applyShare,
  status({ spec }, share) {
    const expired = spec[field]?.filter((entry) => hasPassed(toEntry(entry).deleteAfterDate, Date.now()));
    return {
      fields: { expiredIpAccessList: expired?.length ? expired : undefined },
      conditions: { IPAccessListShared: accessList.sharedCondition(share) },
    };
  },
};
