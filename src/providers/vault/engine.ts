import { z } from 'zod';
import { type Change, defineKind, Failure, type Present } from '../../api/index.ts';
import {
  describeMount,
  engineAt,
  listMounts,
  type Mount,
  mount,
  mountPath,
  readMount,
  unmount,
  UNMOUNTABLE_NAME,
} from './api/mounts.ts';
import { type CacheSize, listKeys, readCacheSize, writeCacheSize } from './api/transit.ts';
import { FINALIZER, heistConventions } from './conventions.ts';
import { isMarkedFor, marked, markOf, otherHolder, unmarked } from './mark.ts';
import { vault } from './provider.ts';
import { engineDefinition, enginesProtectedBy, keyDefinition } from './schemas.ts';

interface Engine extends Mount {
  /** Absent when the mount is no transit engine. */
  readonly cacheSize: CacheSize | undefined;
}

/** Vault's value for a cache without a limit. */
const UNLIMITED = 0;
const MAX_KEYS_NAMED = 10;

const isLimited = (size: CacheSize | undefined): boolean => size !== UNLIMITED && size !== 'disabled';

const pluginOf = (spec: { readonly plugin?: string | undefined }): string => spec.plugin || 'transit';

function ownerOf(
  found: Engine,
  claimant: { readonly at: string; readonly plugin: string; readonly installation: string; readonly uid: string },
): Present<Engine>['owner'] {
  const { at, plugin, installation, uid } = claimant;
  if (isMarkedFor(found.description, installation, uid)) return 'us';
  if (found.type !== plugin) {
    const types = `${JSON.stringify(found.type)}, not ${JSON.stringify(plugin)}`;
    return { other: `The mount at or above ${at} has the type ${types}.`, final: true };
  }
  if (found.cacheSize === undefined) {
    return { other: `The path ${at} lies inside a mount that is not its transit engine.`, final: true };
  }
  // A mark with another uid was left by an earlier object of this name, so the mount is adopted like an unmarked one.
  const other = otherHolder(at, found.description, installation);
  return other === undefined ? undefined : { other };
}

function named(keys: readonly string[]): string {
  const rest = keys.length - MAX_KEYS_NAMED;
  return keys.slice(0, MAX_KEYS_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export const vaultTransitEngine = defineKind({
  ...engineDefinition,
  provider: vault,
  conventions: heistConventions({
    eventSource: 'vaulttransitengine-controller',
    provisioned: 'Engine has been provisioned',
    deletedEvent: 'EngineDeleted',
  }),
  target: z.object({ plugin: z.string().optional() }).default({}),
  deletesAbandoned: true,

  validate({ object }) {
    if (object.metadata.name !== UNMOUNTABLE_NAME) return;
    throw Failure.stall(`Vault cannot mount an engine named "${UNMOUNTABLE_NAME}". Choose another name.`, {
      reason: 'InvalidSpec',
    });
  },

  identity: ({ metadata }) => mountPath(metadata),
  connect: ({ session, http }) => session.connect(http),

  async observe({ client, metadata, target, session, name }) {
    const found = await readMount(client, metadata);
    if (found === undefined) return { exists: false };
    const state: Engine = { ...found, cacheSize: await readCacheSize(client, metadata) };
    const claimant = { at: name, plugin: pluginOf(target), installation: session.installation, uid: metadata.uid };
    return { exists: true, state, owner: ownerOf(state, claimant) };
  },

  diff({ spec, metadata, session, held }, { type, description, cacheSize }) {
    const changes: Change[] = [];
    const plugin = { field: 'plugin', from: type, to: pluginOf(spec) };
    if (cacheSize === undefined) {
      const refused = `The plugin ${JSON.stringify(type)} is not a transit engine. Delete this object and make it anew.`;
      return [{ ...plugin, refused }];
    }
    if (plugin.from !== plugin.to) changes.push(plugin);
    // The mark follows adoption. As a difference before it, no mount could ever pass `--adoption matching`.
    const isClaimed = held !== undefined || metadata.finalizers?.includes(FINALIZER) === true;
    if (isClaimed && !isMarkedFor(description, session.installation, metadata.uid)) {
      changes.push({
        field: 'description',
        from: description,
        to: marked(description, session.installation, metadata),
      });
    }
    if (isLimited(cacheSize)) changes.push({ field: 'cacheSize', from: cacheSize, to: UNLIMITED });
    return changes;
  },

  signature: { sent: ({ metadata }) => metadata.uid, found: ({ description }) => markOf(description)?.uid },

  create: ({ client, spec, metadata, session }) =>
    mount(client, metadata, { type: pluginOf(spec), description: marked('', session.installation, metadata) }),

  async update({ client, metadata, session }, { description, cacheSize }) {
    const wanted = marked(description, session.installation, metadata);
    if (!isMarkedFor(description, session.installation, metadata.uid)) await describeMount(client, metadata, wanted);
    if (isLimited(cacheSize)) await writeCacheSize(client, metadata, UNLIMITED);
  },

  async objection({ client, metadata, session, name, find }, _state, { forced, abandoned }) {
    const keys = await listKeys(client, metadata);
    if (keys.length === 0) return undefined;
    const verdict = abandoned ? 'keep' : 'hold';
    // A key object that another shard manages holds nothing here, and protects its key all the same.
    const guarded = keys.filter((key) =>
      enginesProtectedBy(find(keyDefinition, { name: key })?.object).includes(metadata.name),
    );
    if (guarded.length > 0) {
      const message = `The engine ${name} holds keys with deleteProtection: ${named(guarded)}.`;
      return { verdict, reason: 'EngineHoldsKeys', message };
    }
    if (abandoned ? session.settings.unmountStaleWithKeys : forced) return undefined;
    const remedy = abandoned
      ? 'Its object is gone: apply it again, or unmount the engine by hand'
      : 'Delete them, or set the annotation stateward.dev/deletion-policy to delete or keep';
    const message = `Unmounting ${name} would destroy the keys that it still holds: ${named(keys)}. ${remedy}.`;
    return { verdict, reason: 'EngineHoldsKeys', message };
  },

  delete: ({ client, metadata }) => unmount(client, metadata),

  async findMark({ metadata, session, http }) {
    const client = session.connect(http);
    const description = (await readMount(client, metadata))?.description ?? '';
    if (markOf(description)?.uid !== metadata.uid) return undefined;
    const remove = (): Promise<void> => describeMount(client, metadata, unmarked(description));
    return { place: `the description of the mount ${mountPath(metadata)}`, remove };
  },

  async orphans({ session, isMissing }) {
    if (session.settings.address === undefined) return [];
    return Object.entries(await listMounts(session.connect())).flatMap(([at, { description }]) => {
      const engine = engineAt(at);
      if (engine === undefined || markOf(description)?.installation !== session.installation) return [];
      if (!isMissing(engine)) return [];
      return [
        `The mount ${at} carries this installation's mark, but there is no VaultTransitEngine ${engine.namespace}/${engine.name}. ` +
          'It is left alone: apply the object to adopt it, or unmount it by hand.',
      ];
    });
  },
});
