import { readFileSync } from 'node:fs';

/** Linux reports CPU time in hundredths of a second, whatever its own tick is. */
const TICK_MS = 10;

export interface Usage {
  /** User and system time of all threads. */
  readonly cpuMs: number;
  readonly residentMb: number;
  readonly peakMb: number;
}

export function parseUsage(stat: string, status: string): Usage {
  // The program's name comes first, in brackets, and may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  function megabytes(name: string): number {
    const kibibytes = new RegExp(`^${name}:\\s+(\\d+) kB`, 'm').exec(status)?.[1];
    if (kibibytes === undefined) throw new Error(`The process has no ${name}: it has ended`);
    return (Number(kibibytes) * 1024) / 1e6;
  }
  const cpuMs = (Number(fields[11]) + Number(fields[12])) * TICK_MS;
  return { cpuMs, residentMb: megabytes('VmRSS'), peakMb: megabytes('VmHWM') };
}

export function usageOf(pid: number): Usage {
  return parseUsage(readFileSync(`/proc/${pid}/stat`, 'utf8'), readFileSync(`/proc/${pid}/status`, 'utf8'));
}
