import { MAX_DEPTH } from './limits.ts';

/** Something that is wrong at an offset in the file. The message quotes no value, since one may be a credential. */
export class InvalidYaml extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }

  static tooDeep(offset: number): InvalidYaml {
    return new InvalidYaml(offset, `it is nested more than ${MAX_DEPTH} levels deep.`);
  }
}
