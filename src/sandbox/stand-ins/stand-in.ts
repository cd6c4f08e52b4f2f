import type { ResourceType } from '../../kubernetes/types.ts';
import type { FindOptions } from '../../local-servers/index.ts';

/** What a provider stores, by a readable path such as `project/shop/cluster/orders`. */
export type Inventory = Record<string, unknown>;

/** An object that the sandbox creates in the namespace `default`. */
export interface Supply {
  readonly type: ResourceType;
  readonly name: string;
  readonly content: object;
}

/** What plays a provider in the sandbox, and how the operator is pointed at it. */
export interface StandIn {
  readonly address: string;
  readonly simulated: boolean;
  /** Settings for the operator. */
  readonly env: Readonly<Record<string, string>>;
  readonly supplies: readonly Supply[];
  /** Its own command-line clients: name and path. */
  readonly programs?: Readonly<Record<string, string>>;
  readonly crashed?: Promise<Error>;
  inventory(): Inventory | Promise<Inventory>;
  stop(): Promise<void>;
}

export type StartStandIn = (options: FindOptions) => Promise<StandIn>;

export const NAMESPACE = 'default';
