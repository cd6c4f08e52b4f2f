import type { OperatorOptions } from './options.ts';
import { World } from './world.ts';

/** Fills the operator's caches and runs no actor, for commands that only look. The caller closes the world. */
export function openWorld(
  options: OperatorOptions,
  onChange: () => void = () => {},
): { world: World; synced: Promise<void> } {
  let resolve = (): void => {};
  const synced = new Promise<void>((done) => (resolve = done));
  const world: World = new World(options, {
    edited: onChange,
    touched: onChange,
    gone: onChange,
    wake: () => {},
    sightChanged: () => {
      if (world.synced) resolve();
      onChange();
    },
  });
  world.events.stop();
  world.watch();
  return { world, synced };
}

/** Throws when a kind's objects may not be listed, since an answer without them would mislead. */
export function assertAllListed(world: World): void {
  for (const { coverage } of world.served.values()) {
    const { sight } = coverage;
    if (typeof sight === 'object')
      throw new Error(`${sight.denied}. Or narrow it down with --providers or --namespace.`);
  }
}
