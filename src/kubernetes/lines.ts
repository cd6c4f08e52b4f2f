const NEWLINE = 0x0a;

/** Gathers bytes into text. A character may be split between two chunks. */
export class Lines {
  /** The bytes that are kept. */
  size = 0;
  #kept: Buffer[] = [];

  keep(chunk: Buffer): void {
    if (chunk.length === 0) return;
    this.#kept.push(chunk);
    this.size += chunk.length;
  }

  /** All that is kept. */
  take(): string {
    const [first, second] = this.#kept;
    const text = (second ? Buffer.concat(this.#kept) : first)?.toString() ?? '';
    this.#kept = [];
    this.size = 0;
    return text;
  }

  /** The lines that end in this chunk, but for empty ones. What follows the last is kept. */
  split(chunk: Buffer): string[] {
    const lines: string[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.keep(chunk.subarray(start, end));
      if (this.size > 0) lines.push(this.take());
    }
    this.keep(chunk.subarray(start));
    return lines;
  }
}
