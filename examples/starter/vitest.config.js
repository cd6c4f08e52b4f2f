// Present so that Vitest does not look for a configuration in the folders above.
export default { test: { hookTimeout: 300_000, testTimeout: 120_000 } };
