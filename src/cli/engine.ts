import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Both halves. Node 24 would grow them to 128 MiB. */
const YOUNG_BYTES = 32 * 2 ** 20;
/** What is loaded at the start lives on, which V8 would take for a reason to grow. */
const LOADING_MS = 2000;

const FLAGS = [
  // Left alone, V8 lets the heap grow to four times what is live before it collects.
  '--heap-growing-percent=30',
  // Objects' actors live long, so V8 would put every step's actor straight into the old generation too.
  '--no-allocation-site-pretenuring',
  // Threads that share this little work mostly wait for each other.
  '--no-parallel-scavenge',
  // Optimising undici's HTTP parser takes 11 MB, and saves no time that shows.
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
];

/** Whoever starts Node with such a flag has chosen how its heap grows. */
let isTuned = /semi[-_]space|heap[-_]growing/.test([...process.execArgv, process.env['NODE_OPTIONS']].join(' '));

/** For `run`: trades some CPU for half the memory. V8 reads these flags as it goes, so they may be set late. */
export function tuneEngine(): void {
  if (isTuned || process.argv[2] !== 'run') return;
  isTuned = true;
  for (const flag of FLAGS) setFlagsFromString(flag);

  // `--max-semi-space-size` counts only on Node's command line, which a `bin` cannot set on every system.
  let mayGrow: boolean | undefined;
  function allowGrowth(allowed: boolean): void {
    if (allowed !== mayGrow) setFlagsFromString(`--semi-space-growth-factor=${allowed ? 2 : 1}`);
    mayGrow = allowed;
  }
  const collections = new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    allowGrowth((young?.space_size ?? 0) <= YOUNG_BYTES / 2);
  });
  allowGrowth(false);
  setTimeout(() => collections.observe({ entryTypes: ['gc'] }), LOADING_MS).unref();
}
