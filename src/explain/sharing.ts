import type { Case } from '../model/case';
import type { Group } from '../model/plan';
import { findConflict, wholeTrial, type Conflict } from './conflict';
import type { Oracle } from './oracle';
import type { Trial } from './trial';
import { screen, type Screening } from './screen';
import { shrink } from './unsat-core';

/** Why a case is not in a group. */
export type Sharing = { readonly group: Group } & (
  | { readonly kind: 'fits' | 'possible' }
  /** Each rival alone is proved to conflict with it. `untried` cases may be rivals too. */
  | {
      readonly kind: 'rivals';
      readonly rivals: readonly Case[];
      readonly untried: number;
      readonly conflicts: readonly Conflict[];
    }
  /** The cases together are proved to conflict with it. */
  | { readonly kind: 'set'; readonly cases: readonly Case[]; readonly conflict?: Conflict }
  | { readonly kind: 'unknown'; readonly untried: number }
);

/** Suspects that the solver tries in a group that has a known rival, and in one that has none. */
const PAIRS = { more: 6, first: 96 };
const PAIRS_AT_ONCE = 24;
const LARGEST_SET = 32;
const GROUPS_AT_ONCE = 6;
const CONFLICTS_SHOWN = 3;

class Inquiry {
  constructor(
    private readonly subject: Case,
    private readonly oracle: Oracle,
    /** For how many of a group's rivals the conflict is worked out. */
    private readonly detailed: number,
  ) {}

  async about(screening: Screening): Promise<Sharing> {
    const { group, fits, related } = screening;
    if (fits) return { group, kind: 'fits' };
    const { rivals, untried } = await this.rivalsIn(screening);
    if (rivals.length > 0) {
      const found = await Promise.all(
        rivals.slice(0, this.detailed).map((each) => this.conflictWith([each])),
      );
      return { group, kind: 'rivals', rivals, untried, conflicts: found.flatMap((each) => each ?? []) };
    }
    const cases = await this.setAmong(screening);
    if (cases) return { group, kind: 'set', cases, conflict: await this.conflictWith(cases) };
    const whole = related.length <= LARGEST_SET && (await this.oracle.decide(this.trialWith(related)));
    return whole === 'possible' ? { group, kind: 'possible' } : { group, kind: 'unknown', untried };
  }

  private trialWith(others: readonly Case[]): Trial {
    return wholeTrial([this.subject, ...others], this.oracle.model.schema);
  }

  private async conflictWith(others: readonly Case[]): Promise<Conflict | undefined> {
    const found = await findConflict([this.subject, ...others], this.oracle);
    return typeof found === 'object' ? found : undefined;
  }

  private async rivalsIn(screening: Screening): Promise<{ rivals: Case[]; untried: number }> {
    const [rivals, untried] = [[...screening.rivals], [...screening.suspects]];
    const tryNext = async (count: number): Promise<void> => {
      const batch = untried.splice(0, count);
      const answers = await Promise.all(batch.map((each) => this.oracle.refute(this.trialWith([each]))));
      rivals.push(...batch.filter((_, at) => answers[at] === 'conflict'));
    };
    if (rivals.length > 0 && untried.length <= PAIRS.more) await tryNext(PAIRS.more);
    for (let tried = 0; tried < PAIRS.first && rivals.length === 0; tried += PAIRS_AT_ONCE)
      await tryNext(PAIRS_AT_ONCE);
    return { rivals, untried: untried.length };
  }

  /** Tries ever more of the likeliest cases together, and shrinks the first set that conflicts. */
  private async setAmong({ related, suspects }: Screening): Promise<readonly Case[] | undefined> {
    const likeliest = related.slice(0, LARGEST_SET);
    const sets = [
      ...[4, 8, 16].filter((size) => size < likeliest.length).map((size) => likeliest.slice(0, size)),
      likeliest,
      ...(related.length > LARGEST_SET ? [suspects.slice(0, LARGEST_SET)] : []),
    ].filter(({ length }) => length > 1);
    for (const set of sets) {
      if ((await this.oracle.refute(this.trialWith(set))) !== 'conflict') continue;
      return (await shrink(set, (cases) => this.oracle.refute(this.trialWith(cases)))).items;
    }
    return undefined;
  }
}

/** For each of the groups, why a case that runs on `home` is not in it. */
export async function whyApart(
  subject: Case,
  home: Group,
  groups: readonly Group[],
  oracle: Oracle,
): Promise<Sharing[]> {
  const screenings = await screen(subject, home, groups, oracle.model, oracle.options);
  const inquiry = new Inquiry(subject, oracle, Math.ceil(CONFLICTS_SHOWN / groups.length));
  const found: Sharing[] = [];
  for (let at = 0; at < screenings.length; at += GROUPS_AT_ONCE) {
    const some = screenings.slice(at, at + GROUPS_AT_ONCE);
    found.push(...(await Promise.all(some.map((screening) => inquiry.about(screening)))));
  }
  return found;
}
