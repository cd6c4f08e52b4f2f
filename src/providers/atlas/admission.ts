import semver from 'semver';
import { Failure, type KubeObject } from '../../api/index.ts';
import type { Session } from './provider.ts';

/** The release of the Atlas operator whose manifests are understood. */
const EMULATED_VERSION = '2.15.1';

const LABEL = 'mongodb.com/atlas-resource-version';
const POLICY = 'mongodb.com/atlas-resource-version-policy';
export const VERSION_CONDITION = 'ResourceVersionIsValid';

/** Why the object's resource-version label rules it out, if it does. */
export function versionFailure({ metadata }: KubeObject): Failure | undefined {
  const label = metadata.labels?.[LABEL];
  if (label === undefined) return undefined;
  const version = /^v?\d+(\.\d+)?$/.test(label) ? semver.coerce(label) : semver.parse(label);
  if (version === null) {
    return Failure.stall(`The label ${LABEL} is "${label}", which is not a version such as ${EMULATED_VERSION}.`, {
      reason: 'AtlasResourceVersionIsInvalid',
      condition: VERSION_CONDITION,
    });
  }
  if (semver.lte(version, EMULATED_VERSION) || metadata.annotations?.[POLICY] === 'allow') return undefined;
  return Failure.stall(
    `The label ${LABEL} asks for ${label}, and manifests up to ${EMULATED_VERSION} are understood. Lower it, or set the annotation ${POLICY}: allow.`,
    { reason: 'AtlasResourceVersionMismatch', condition: VERSION_CONDITION },
  );
}

/** What every kind checks first. `notInGovernment` names what the object uses that Atlas for Government lacks. */
export function admit(
  { object, session }: { readonly object: KubeObject; readonly session: Pick<Session, 'government'> },
  notInGovernment?: string,
): void {
  const failure = versionFailure(object);
  if (failure !== undefined) throw failure;
  if (session.government && notInGovernment !== undefined) {
    throw Failure.stall(`Atlas for Government does not support ${notInGovernment}.`, { reason: 'AtlasGovUnsupported' });
  }
}
