export type Progress = (message: string) => void;

const REMINDER_MS = 5_000;

export const progressToStderr: Progress = (message) => void process.stderr.write(`${message}\n`);

/** Announces a long step, and repeats itself with the time taken and `detail` until the step is over. */
export async function withProgress<T>(
  progress: Progress,
  title: string,
  step: () => Promise<T>,
  detail: () => string = () => '',
): Promise<T> {
  const start = performance.now();
  progress(`${title}...`);
  const reminder = setInterval(() => {
    const seconds = Math.round((performance.now() - start) / 1000);
    progress(`${title}... ${seconds} s ${detail()}`.trimEnd());
  }, REMINDER_MS);
  try {
    return await step();
  } finally {
    clearInterval(reminder);
  }
}
