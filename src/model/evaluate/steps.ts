import type { Case, Search, Step } from '../case';
import { demandsOf } from '../demands';
import { exists } from '../expression';
import { memo } from '../memo';
import { isAmbiguous, type Reading, type Setting } from '../reading';
import type { Inputs, State } from '../state';
import { evaluatorOf, isTrue, NO_ROWS, SIGN_TESTS } from './expression';
import { fieldFault } from './fields';
import { countHits, scopeOn } from './hits';
import { compareQuantities, type Quantity } from './quantity';

export const hasTwoReadings = memo((step: Step) =>
  (step.kind === 'search' ? [exists(step.query), step.count.value] : [step.condition]).some(isAmbiguous),
);

/** The number that a search compares its hits with. */
export function targetCount(search: Search, inputs: Inputs, reading: Reading): Quantity | null {
  return evaluatorOf(search.count.value)({ rows: NO_ROWS, inputs, reading }) as Quantity | null;
}

/** Whether a search that hit this many rows has the count that it asks for. */
export function countIsRight(search: Search, hits: number, inputs: Inputs, reading: Reading): boolean {
  const wanted = targetCount(search, inputs, reading);
  return wanted !== null && SIGN_TESTS[search.count.op](compareQuantities(BigInt(hits), wanted));
}

function holdsUnder(step: Step, state: State, inputs: Inputs, reading: Reading): boolean {
  const scope = scopeOn(state, inputs, reading);
  if (step.kind === 'guard') return isTrue(step.condition, scope);
  const wanted = targetCount(step, inputs, reading);
  const enough = typeof wanted === 'bigint' ? Number(wanted) + (step.count.op === '>=' ? 0 : 1) : Infinity;
  return countIsRight(step, countHits(step.query, scope, enough), inputs, reading);
}

/** Whether a guard or a search holds under both readings. It must be one of `demandsOf` a step. */
export function demandHolds(step: Step, state: State, inputs: Inputs, { now, dialect }: Setting): boolean {
  return (
    holdsUnder(step, state, inputs, { now, dialect, mode: 'strict' }) &&
    (!hasTwoReadings(step) || holdsUnder(step, state, inputs, { now, dialect, mode: 'loose' }))
  );
}

/** Why the case does not hold on the state with these inputs, if it does not. */
export function caseFault(each: Case, state: State, inputs: Inputs, setting: Setting): string | undefined {
  for (const input of each.inputs) {
    const fault = fieldFault(input, inputs.get(input.name) ?? null);
    if (fault !== undefined) return `input ${input.name} ${fault}`;
  }
  const failed = each.steps
    .flatMap((step) => demandsOf(step, setting.dialect))
    .find((demand) => !demandHolds(demand, state, inputs, setting));
  return failed && `${failed.text} does not hold`;
}
