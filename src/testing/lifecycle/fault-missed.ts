const ATTEMPTS = 4;

/** A run ended without meeting the fault that its scenario is about, so it has proved nothing. */
export class FaultMissed extends Error {
  override readonly name = 'FaultMissed';
}

/**
 * Repeats a run that throws `FaultMissed`, which timing alone can cause, and fails if no attempt meets the fault.
 * `attempt` is given the number of earlier attempts. Any other error ends it at once.
 */
export async function retryUntilFaultIsMet(attempt: (earlier: number) => Promise<void>): Promise<void> {
  for (let earlier = 0; ; earlier++) {
    try {
      return await attempt(earlier);
    } catch (error) {
      if (!(error instanceof FaultMissed)) throw error;
      if (earlier + 1 < ATTEMPTS) continue;
      throw new Error(`None of ${ATTEMPTS} runs met this scenario's fault. ${error.message}`, { cause: error });
    }
  }
}
