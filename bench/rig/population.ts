import { pino } from 'pino';
import { startInformer } from '../../src/kubernetes/informer.ts';
import type { KubeObject, ResourceType } from '../../src/kubernetes/types.ts';
import { conditionsOf } from '../../src/runtime/cache/cached-object.ts';
import { when } from './clock.ts';
import { inParallel, NAMESPACE, type Stage } from './stage.ts';

export function isReady(object: KubeObject): boolean {
  const { generation } = object.metadata;
  return conditionsOf(object).some(
    ({ type, status, observedGeneration = generation }) =>
      type === 'Ready' && status === 'True' && observedGeneration === generation,
  );
}

/** The objects of one type, as a user applies, watches and deletes them. */
export class Population {
  readonly #stage: Stage;
  readonly #type: ResourceType;
  readonly #ready = new Set<string>();
  readonly #present = new Set<string>();
  /** Told of each create and delete that the API server has accepted. The floor needs no watch that way. */
  follower: { applied(object: KubeObject): void; deleted(name: string): void } | undefined;

  constructor(stage: Stage, type: ResourceType) {
    this.#stage = stage;
    this.#type = type;
    const informer = startInformer({
      client: stage.kube,
      type,
      log: pino({ level: 'silent' }),
      onObject: (object) => {
        if (isReady(object)) this.#ready.add(object.metadata.name);
        else this.#ready.delete(object.metadata.name);
      },
      onGone: ({ name }) => {
        this.#ready.delete(name);
        this.#present.delete(name);
      },
    });
    stage.defer(() => informer.stop());
  }

  async apply(names: readonly string[], specOf: (name: string) => object): Promise<void> {
    await inParallel(names, async (name) => {
      this.#present.add(name);
      const object = await this.#stage.kube.create(this.#type, NAMESPACE, { metadata: { name }, spec: specOf(name) });
      this.follower?.applied(object);
    });
  }

  async edit(name: string, spec: object): Promise<void> {
    this.#ready.delete(name);
    await this.#stage.kube.patch(this.#type, { namespace: NAMESPACE, name }, { spec });
  }

  /** Resolves with the time at which every object was Ready. */
  allReady(): Promise<number> {
    return when(() => this.#ready.size === this.#present.size, this.#stage.signal);
  }

  /** Resolves with the time at which the last object was gone. */
  async deleteAll(): Promise<number> {
    await inParallel([...this.#present], async (name) => {
      await this.#stage.kube.delete(this.#type, { namespace: NAMESPACE, name });
      this.follower?.deleted(name);
    });
    return when(() => this.#present.size === 0, this.#stage.signal);
  }
}
