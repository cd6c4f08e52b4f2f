const NEWLINE = 0x0a;

/** Collects chunks of bytes and decodes them late, because a UTF-8 character may be split between two chunks. */
export class LineBuffer {
  /** The number of bytes in the buffer. */
  size = 0;
  #kept: Buffer[] = [];

  keep(chunk: Buffer): void {
    if (chunk.length === 0) return;
    this.#kept.push(chunk);
    this.size += chunk.length;
  }

  /** Returns the buffer's text, and empties the buffer. */
  take(): string {
    const [first, second] = this.#kept;
    const text = (second ? Buffer.concat(this.#kept) : first)?.toString() ?? '';
    this.#kept = [];
    this.size = 0;
    return text;
  }

  /** Returns the non-empty lines that end in this chunk. The bytes after the last line break stay in the buffer. */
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
