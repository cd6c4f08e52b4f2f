import type { Call, Match } from '../harness/calls.ts';
import { type Injection, InjectedFailure } from '../harness/faults.ts';
import { Part } from './part.ts';
import type { Play } from './play.ts';
import { describeSightings, shows } from './sightings.ts';
import { Violation } from './violation.ts';
import { isOutage, type Mishap, type Outage, type Trouble, type World, type WorldEvent } from './world.ts';

const LONG_MESSAGE_LENGTH = 3000;
const LAG_MS = 200;
export const LAG_TIMING = { settleMs: 300 };

const providerWrite: Match = { to: 'provider', write: true };

const OUTAGES: Readonly<Record<Outage, { readonly match: Match; readonly status: number }>> = {
  down: { match: { to: 'provider' }, status: 503 },
  blind: { match: { to: 'provider', write: false }, status: 500 },
  refusing: { match: providerWrite, status: 400 },
};

const MANAGEMENT: Partial<Record<Trouble, string>> = { paused: 'paused', observed: 'observe' };

/** Does the world model's events to a real operator and provider, and compares the outcome with the model's. */
export class WorldStage {
  readonly #play: Play;
  readonly #part: Part;
  #outage: Injection | undefined;
  #step: { readonly before: World; readonly event: WorldEvent; readonly mark: number } | undefined;
  /** Checks that the step's mishap has happened, and ends it. */
  #endMishap: () => Promise<void> = () => Promise.resolve();

  constructor(play: Play) {
    this.#play = play;
    this.#part = new Part(play);
  }

  async act(before: World, event: WorldEvent): Promise<void> {
    this.#step = { before, event, mark: this.#play.operator.mark() };
    const mishap = 'mishap' in event ? event.mishap : undefined;
    if (mishap === 'editMidCall' || mishap === 'deleteMidCall') return this.#interrupt(before, event, mishap);
    if (mishap !== undefined) this.#arm(mishap);
    return this.#do(before, event);
  }

  async judge(world: World): Promise<void> {
    await this.#judgeObject(world);
    await this.#endMishap();

    const { before, mark = 0 } = this.#step ?? {};
    const mayWrite = world.trouble === undefined || world.trouble === 'refusing' || world.trouble === 'down';
    const written = this.#play.operator.providerWrites(mark)[0];
    if (written && !mayWrite && world.trouble === before?.trouble) {
      throw new Violation(world.trouble === 'blind' ? 'G5' : 'G3', `while ${world.trouble}, it sent ${written.label}`);
    }
    await this.#judgeResource(world);
    if (world.trouble !== 'dependencyMissing') await this.#play.judgeBystanders();
    // The dashboard's view holds only the latest failure.
    if (isOutage(world.trouble)) this.#play.judgeSecrecy();
  }

  async #do(before: World, event: WorldEvent): Promise<void> {
    const part = this.#part;
    switch (event.type) {
      case 'begin':
        return this.#play.begin();
      case 'apply': {
        const annotations = before.trouble === 'paused' ? { 'stateward.dev/management': 'paused' } : undefined;
        return part.apply({ annotations, withOtherFinalizer: true });
      }
      case 'edit':
        return part.edit();
      case 'delete':
        return part.delete({ keeps: before.trouble === 'observed' });
      case 'deleteWithKeep':
        part.referee.intent.keeps = true;
        await part.control('deletion-policy', 'keep');
        return part.delete({ keeps: true });
      case 'drift':
      case 'remove':
      case 'plant':
      case 'usurp':
        return part.disturb(event.type);
      case 'allowRecreate':
        await part.control('on-missing', 'recreate');
        await part.expectReady();
        return part.control('on-missing', null);
      case 'trouble':
        return this.#begin(event.trouble, before);
      case 'recover':
        return this.#end(before);
      case 'rest':
        return part.expectQuiet();
      case 'restart':
        return before.trouble === undefined ? part.expectQuiet({ restart: true }) : this.#play.operator.restart();
    }
  }

  async #begin(trouble: Trouble, { object }: World): Promise<void> {
    const part = this.#part;
    if (isOutage(trouble)) {
      const { match, status } = OUTAGES[trouble];
      // Servers and proxies do quote requests in their errors. Wherever a long one is cut, that is inside a credential.
      const quoted = this.#play.stage.credentials?.map((credential) => `${credential} `).join('') ?? '';
      const message = 'The test injected this failure. '.padEnd(LONG_MESSAGE_LENGTH, quoted).replace(/\S*$/, '');
      this.#outage = this.#play.operator.faults.fail(match, { status, body: { message, errors: [message] } });
    } else if (trouble === 'dependencyMissing') {
      await this.#play.begin({ withDependency: false });
    } else if (trouble === 'invalid') {
      await part.invalidate();
    } else if (trouble === 'policyMistyped') {
      await part.control('deletion-policy', 'kepe');
      await part.delete();
    } else if (object === 'live') {
      await part.setManagement(MANAGEMENT[trouble] ?? null);
    }
  }

  async #end({ trouble, object }: World): Promise<void> {
    if (isOutage(trouble)) this.#outage?.clear();
    else if (trouble === 'dependencyMissing') await this.#play.supplyDependency();
    else if (trouble === 'invalid') await this.#part.revert();
    else if (trouble === 'policyMistyped') await this.#part.control('deletion-policy', null);
    else if (object !== 'none') await this.#part.control('management', null);
  }

  #arm(mishap: Mishap): void {
    const { faults, lag } = this.#play.operator;
    let hasHappened = mishap === 'laggingReads';
    const strike = (reply: InjectedFailure['reply']) => (call: Call) => {
      // The reply to lose is one that reports success, not a challenge for credentials.
      if (hasHappened || (call.status ?? 0) >= 300) return;
      hasHappened = true;
      throw new InjectedFailure(reply);
    };
    const steps =
      mishap === '429' ? { before: strike({ status: 429, headers: { 'retry-after': '0' } }) } : { after: strike({}) };
    const injection = faults.around(providerWrite, steps);
    if (/lagging/i.test(mishap)) lag.set(LAG_MS);
    this.#endMishap = async () => {
      this.#endMishap = () => Promise.resolve();
      injection.clear();
      lag.set(0);
      if (!hasHappened) throw new Error(`This step made no provider write for ${mishap} to befall`);
    };
  }

  async #interrupt(before: World, event: WorldEvent, mishap: 'editMidCall' | 'deleteMidCall'): Promise<void> {
    const [play, part] = [this.#play, this.#part];
    const held = play.operator.faults.hold(providerWrite);
    await this.#do(before, event);
    await play.until('G8', 'a write to the provider', () => held.hits.length > 0);
    await (mishap === 'editMidCall' ? part.edit() : part.delete({ isCalm: false }));
    await part.untilUpToDate();
    held.clear();
  }

  async #judgeObject({ object, resource, holds, trouble }: World): Promise<void> {
    const part = this.#part;
    const { before, event } = this.#step ?? {};
    if (object === 'none' || object === 'left') {
      const wasThere = before?.object !== 'none' && before?.object !== 'unborn';
      if (wasThere || event?.type === 'apply') await part.expectGone();
      return;
    }
    if (object === 'deleting') {
      await part.expectHeld(trouble === 'policyMistyped' ? 'G4' : 'G1');
      return;
    }
    if (trouble === 'paused') return part.expectPhase('Suspended');
    if (trouble === 'invalid') return part.expectTrouble('Stalled');
    if (trouble === 'dependencyMissing') return part.expectTrouble('Pending');
    if (isOutage(trouble)) {
      // An operator with nothing to do need not have noticed.
      if (!holds || resource === 'outdated') await part.expectTrouble('Retrying', 'Stalled', 'Pending');
      return;
    }
    return resource === 'current' ? part.expectReady() : part.expectTrouble('Stalled');
  }

  async #judgeResource({ resource, object, trouble }: World): Promise<void> {
    const part = this.#part;
    if (!part.subject.look || (resource === 'none' && trouble === 'dependencyMissing' && object === 'none')) return;
    await this.#play.untilJudged();
    const seen = await part.look();
    const isAsModelled = {
      none: seen.length === 0,
      current: shows(seen, part.variant),
      outdated: shows(seen, part.otherVariant),
      drifted: seen.length === 1 && !shows(seen, part.variant),
      // The referee compares it at every look.
      foreign: seen.length === 1,
    }[resource];
    if (isAsModelled) return;
    const guarantee = seen.length === 0 ? 'G4' : 'G3';
    throw new Violation(guarantee, `the resource should be "${resource}", and there is ${describeSightings(seen)}`);
  }
}
