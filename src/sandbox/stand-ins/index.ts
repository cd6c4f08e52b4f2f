import { startAtlas, startNetris, startPulsar } from './simulated.ts';
import type { StartStandIn } from './stand-in.ts';
import { startRealVault } from './vault.ts';

/** By provider name. */
export const STAND_INS: Readonly<Record<string, StartStandIn>> = {
  vault: startRealVault,
  pulsar: startPulsar,
  atlas: startAtlas,
  netris: startNetris,
};
