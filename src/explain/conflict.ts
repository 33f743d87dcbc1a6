import type { Case } from '../model/case';
import type { Schema } from '../model/schema';
import { conditionsOf } from './conditions';
import type { Answer, Oracle } from './oracle';
import type { Premise } from './premise';
import { ruleTiers } from './rules';
import { shrink, type Core } from './unsat-core';
import type { Trial } from './trial';
import { unboundedDomains } from './unbounded';

export type Conflict = Core<Premise>;

/** All that the cases ask of one state, and all the rules that it is under. */
export function wholeTrial(cases: readonly Case[], schema: Schema): Trial {
  return {
    premises: [...cases.flatMap(conditionsOf), ...ruleTiers(cases, schema).flat()],
    unbounded: unboundedDomains(cases, schema),
  };
}

/** Conditions and rules that keep the cases from holding on one state; or else what is known of them. */
export async function findConflict(
  cases: readonly Case[],
  oracle: Oracle,
): Promise<Conflict | Exclude<Answer, 'conflict'>> {
  const { schema } = oracle.model;
  const unbounded = unboundedDomains(cases, schema);
  const test = (premises: readonly Premise[]): Promise<Answer> => oracle.decide({ premises, unbounded });
  const tiers = [cases.flatMap(conditionsOf), ...ruleTiers(cases, schema)].filter(
    (tier, at) => at === 0 || tier.length > 0,
  );
  const starts = tiers.map((_, at) => tiers.slice(0, at + 1).flat());
  const answers = await Promise.all(starts.map(test));
  const start = starts[answers.indexOf('conflict')];
  if (start) return shrink(start, test);
  return answers.at(-1) === 'possible' ? 'possible' : 'unknown';
}
